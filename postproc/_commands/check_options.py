"""What `check` is asked to do."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from postproc._workers import Progress, no_progress


class CheckOptions(NamedTuple):
    """The options of `check`, apart from those that override the config."""

    strict: bool = False
    jobs: int = 1
    exclude: Sequence[str] = ()
    ignore: Sequence[str] = ()
    baseline: Path | None = None
    update_baseline: bool = False
    external: bool = False
    sources: Path | None = None
    # Look up only what the shortened text report shows.
    brief: bool = False
    progress: Progress = no_progress
