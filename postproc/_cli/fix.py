import click

from postproc._findings import Error


@click.command("fix", short_help="Not built yet.")
def command() -> int:
    raise Error("fix is not built yet")
