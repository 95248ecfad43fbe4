"""The file that `--output` names, which must be none of those that the run depends on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from postproc._config.load import DEFAULT_PATH, StrPath, load_config
from postproc._config.model import Config
from postproc._findings import Error
from postproc._hosts.registry import all_hosts
from postproc._record import RECORD_NAME
from postproc._writer import present_content, write_file


class RunInputs(NamedTuple):
    """What a command was given to read."""

    site: Path
    config: StrPath | None = None
    # Further files and folders, such as OLD and the baseline.
    others: Iterable[Path | None] = ()


class OutputFile(NamedTuple):
    """A file that may be written, and what it held when that was decided."""

    path: Path
    expected: bytes | None

    def write(self, content: bytes) -> None:
        write_file(self.path, content, expected=self.expected)


def claim_output(path: Path, inputs: RunInputs, *, is_snapshot: bool = False) -> OutputFile:
    """Call this before the run, so that a refusal leaves everything as it was."""
    content = present_content(path)
    is_replaceable = not content or _is_earlier_output(content)
    config_path = Path(inputs.config or DEFAULT_PATH)
    named = [config_path, inputs.site, *filter(None, inputs.others)]
    try:
        config = load_config(config_path, must_exist=False)
    except Error:
        # The run will report this. Until then, any file that is not a report may be one that the config names.
        named += [] if is_replaceable else [path]
    else:
        named += _named_by(config, inputs.site, templates=not is_replaceable)
        # Each release's snapshot replaces the last one.
        named += [config.previous] if config.previous and not (is_snapshot and is_replaceable) else []
    for other in named:
        if _is_same_file(path, other):
            raise Error(f"will not write {path}: this run reads that file; name another for --output")
        if not is_replaceable and _lies_in(path, other):
            raise Error(f"will not write {path}: it is one of the files in {other}; name another for --output")
    return OutputFile(path, content)


def _is_earlier_output(content: bytes) -> bool:
    from postproc._releases.snapshot import is_snapshot
    from postproc._reports.formats import is_report

    text = content.decode(errors="replace")
    return is_report(text) or is_snapshot(text, intact=True)


def _named_by(config: Config, site: Path, *, templates: bool) -> Iterator[Path]:
    from postproc._served.host_file_location import find_in_project

    yield from filter(None, (config.host_file, config.external.cache))
    yield (config.host_file or config.path).with_name(RECORD_NAME)
    # Those of every host, since `--host` may name any.
    for language in filter(None, (host.rules for host in all_hosts())):
        for name in filter(None, (language.file, *language.further_files)):
            yield find_in_project(config, site, name) or config.path.with_name(name)
    if templates and config.template_names:
        from postproc._render.jinja import Templates

        yield from Templates(config.path.parent, set(config.template_names)).files()


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _lies_in(path: Path, folder: Path) -> bool:
    """By the name that was given or by the real one, since either may pass through a symbolic link."""
    parents = (*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents)
    return folder.is_dir() and any(_is_same_file(parent, folder) for parent in parents)
