"""Read the Docs, whose redirects are set in its dashboard and not in a file."""

from postproc._hosts.model import Host

HOST = Host("readthedocs", "Read the Docs", serves_404_page=True, known_by=(".readthedocs.yaml", ".readthedocs.yml"))
