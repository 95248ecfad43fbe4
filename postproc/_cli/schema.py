import json

import click

from postproc._cli.output import echo
from postproc._config.schema import config_schema


@click.command("schema", short_help="Print the JSON Schema of redirects.toml, for editors.")
def command() -> int:
    """Print the JSON Schema of redirects.toml.

    Save it as redirects.schema.json, and start the config with the line `#:schema ./redirects.schema.json`.
    """
    echo(json.dumps(config_schema(), indent=2) + "\n", styled=False)
    return 0
