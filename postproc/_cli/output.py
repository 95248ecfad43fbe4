"""Printing: reports to standard output, progress to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import click

from postproc._findings import Error, Report, make_report
from postproc._reports import formats, text
from postproc._writer import write_file


def echo(content: str, *, styled: bool = True, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if styled and not (stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"):
        content = click.unstyle(content)
    # Documents are UTF-8 wherever they go; text for people is in what their terminal can show.
    encoding = stream.encoding if styled else "utf-8"
    data = content.encode(encoding, "backslashreplace")
    click.echo(data.decode(encoding) if styled else data, stream, nl=False, color=True)


class Output(NamedTuple):
    format_name: str = "text"
    file: Path | None = None
    everything: bool = False

    @property
    def brief(self) -> bool:
        """Whether the shortened text report is all that anyone will see."""
        return self.format_name == "text" and not self.everything

    def show(self, report: Report, *, dry_run: bool = False) -> int:
        """Print the report, and return the exit status."""

        def as_text() -> str:
            return text.render(report, everything=self.everything, dry_run=dry_run)

        if self.file is not None:
            is_text = self.format_name == "text"
            content = click.unstyle(as_text()) if is_text else formats.render(self.format_name, report)
            write_file(self.file, content.encode(errors="backslashreplace"))
        if self.file is not None or self.format_name == "text":
            echo(as_text())
        else:
            echo(formats.render(self.format_name, report), styled=False)
        return 0 if report.ok else 1

    def run(self, command: Callable[[], Report], *, dry_run: bool = False) -> int:
        with self.reporting_invalid_config():
            report = command()
        return self.show(report, dry_run=dry_run)

    @contextmanager
    def reporting_invalid_config(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            if not error.findings:
                raise
            self.show(make_report(error.findings, {}, strict=False))
            raise click.exceptions.Exit(2) from None


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on standard error, if that is a terminal. Call it with what is being done, how many, and of how many."""
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # No thread refreshes it, since workers are forked while it shows.
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("reading the site", total=None)

        def update(doing: str, done: int, total: int) -> None:
            bar.update(task, description=doing, completed=done, total=total, refresh=done % (total // 100 or 1) == 0)

        yield update
