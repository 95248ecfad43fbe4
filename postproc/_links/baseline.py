"""The baseline: faults that a site already had, so that CI fails on new ones only."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from postproc._findings import Error, counted
from postproc._links.judge import Fault
from postproc._resolver import Resolver
from postproc._text import read_text
from postproc._urls import Url, decode, file_for, is_absolute

VERSION = 1
# A link on this many pages comes from a template, and a new page that has it too is no new fault.
_EVERYWHERE = 25

# By code and URL: the files in which the fault is known, or None for all of them.
Baseline = Mapping[tuple[str, str], frozenset[str] | None]


class Comparison(NamedTuple):
    new: list[Fault]
    known: int
    fixed: list[tuple[str, str]]


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise Error(f"the baseline {path} does not exist; create it with --update-baseline")
    try:
        content = json.loads(read_text(path))
        if (version := content["version"]) != VERSION:
            raise Error(f"{path} has version {version!r}, and this postproc reads {VERSION}; upgrade postproc")
        return {
            (str(entry["code"]), str(entry["url"])): frozenset(map(str, entry["files"])) if "files" in entry else None
            for entry in content["known"]
        }
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Error(f"{path} is not a baseline, or is damaged; delete it and run with --update-baseline") from None


def baseline_of(faults: Iterable[Fault]) -> Baseline:
    return {(each.code, each.url): frozenset(each.uses) if len(each.uses) < _EVERYWHERE else None for each in faults}


def external_part(baseline: Baseline) -> Baseline:
    """The entries about other sites, which a run that has not asked them can call neither present nor fixed."""
    return {key: files for key, files in baseline.items() if key[0] != "outside-site" and is_absolute(key[1])}


def render_baseline(baseline: Baseline) -> bytes:
    """One line for each entry, which keeps diffs and merges small."""
    entries = (
        {"code": code, "url": url} | ({} if files is None else {"files": sorted(files)})
        for (code, url), files in sorted(baseline.items(), key=lambda entry: entry[0])
    )
    lines = ",".join(f"\n  {json.dumps(entry)}" for entry in entries)
    return f'{{"version": {VERSION}, "known": [{lines}\n]}}\n'.encode()


def compare(faults: Iterable[Fault], baseline: Baseline, untested: Baseline, resolver: Resolver) -> Comparison:
    """A known fault stays known when a rule moves the page that has it, or the page that lacks the anchor."""

    def moved(path: str) -> str:
        landing = resolver.follow(Url(path))
        return landing.file if landing.last_rule and landing.file else path

    def anchor_key(url: str) -> tuple[str, str]:
        path, _, fragment = url.partition("#")
        return file_for(moved(decode(path))), fragment

    by_anchor = {anchor_key(key[1]): key for key in baseline if key[0] == "broken-fragment"}
    new, known, present = [], 0, set()
    for fault in faults:
        key = fault.code, fault.url
        if key not in baseline and fault.code == "broken-fragment":
            key = by_anchor.get(anchor_key(fault.url), key)
        present.add(key)
        listed = baseline.get(key, frozenset())
        files = fault.uses.keys() if listed is None else {*listed, *map(moved, listed)}
        uses = {file: texts for file, texts in fault.uses.items() if file not in files}
        if uses:
            new.append(Fault(fault.code, fault.url, fault.describe, uses))
        else:
            known += 1
    return Comparison(new, known, sorted(baseline.keys() - present - untested.keys()))


def baseline_notes(comparison: Comparison, path: Path) -> list[str]:
    notes = [f"{counted(comparison.known, 'known fault')} in {path} not reported"] if comparison.known else []
    if fixed := comparison.fixed:
        names = ", ".join(url for _, url in fixed[:5]) + (", ..." if len(fixed) > 5 else "")
        notes.append(f"{counted(len(fixed), 'fault')} in {path} now fixed ({names}); run with --update-baseline")
    return notes
