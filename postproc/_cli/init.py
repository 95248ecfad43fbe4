import click

from postproc._findings import Error


@click.command("init", short_help="Not built yet.")
def command() -> int:
    raise Error("init is not built yet")
