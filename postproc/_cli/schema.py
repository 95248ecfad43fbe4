from importlib.resources import files

import click

from postproc._cli.output import echo


@click.command("schema", short_help="Print the JSON Schema of redirects.toml, for editors.")
def command() -> int:
    """Print the JSON Schema of redirects.toml.

    Save it as redirects.schema.json, and start the config with the line `#:schema ./redirects.schema.json`.
    """
    echo(files("postproc").joinpath("redirects.schema.json").read_text("utf-8"), styled=False)
    return 0
