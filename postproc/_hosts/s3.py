"""The website endpoint of an S3 bucket. With `clean_urls`, something in front of it adds `.html`."""

from postproc._hosts.model import Host

HOST = Host("s3", "S3", settings=("clean_urls",))
