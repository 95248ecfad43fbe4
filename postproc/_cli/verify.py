import click

from postproc._findings import Error


@click.command("verify", short_help="Not built yet.")
def command() -> int:
    raise Error("verify is not built yet")
