from pathlib import Path
from typing import Any

import click

from postproc._cli import options
from postproc._cli.output import Output
from postproc._commands.snapshot import snapshot
from postproc._reports.formats import FORMATS
from postproc._workers import core_count


@click.command("snapshot", short_help="Record a release, to compare later ones with.")
@options.site_argument
@click.option("--output", "-o", "file", type=options.FILE, required=True, help="The snapshot to write.")
@options.site_options
@options.strict_option
@options.jobs_option
@click.option("--format", "format_name", type=click.Choice(FORMATS), default="text", help="The report's format.")
def command(site: Path, file: Path, jobs: int | None, format_name: str, **given: Any) -> int:
    """Record the URLs, anchors and content fingerprints of SITE, as if `apply` had run.

    The file can stand as OLD in `diff`, and as [site] previous.
    """
    return Output(format_name).run(lambda: snapshot(site, file, jobs=jobs or core_count(), **given))
