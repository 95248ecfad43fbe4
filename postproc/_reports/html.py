"""One self-contained page. The findings travel as data, and the page's script draws only those in view."""

import base64
import hashlib
import os
from functools import cache
from importlib.resources import files
from itertools import chain
from operator import eq

from jinja2 import Environment

from postproc._findings import CODES, Finding, Location, Report
from postproc._reports.annotations import explain, verdict
from postproc._reports.text import printable
from postproc._urls import folder_of, is_absolute, split

_EXCERPTS = 20
_WITHOUT_SCRIPTS = 200


def render(report: Report) -> str:
    template, style, script = (
        files(__package__).joinpath(f"report.{ending}").read_text("utf-8") for ending in ("html.j2", "css", "js")
    )
    environment = Environment(autoescape=True, keep_trailing_newline=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(template).render(
        ok=report.ok,
        verdict=verdict(report) if report.findings else "No findings",
        counts={name: number for name, number in report.summary.items() if name not in ("errors", "warnings")},
        notes=map(printable, report.notes),
        plain=[(finding, explain(finding, most_places=3)) for finding in report.findings[:_WITHOUT_SCRIPTS]],
        total=len(report.findings),
        data=_data(report.findings),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}",
    )


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _data(findings: tuple[Finding, ...]) -> dict[str, object]:
    # A footer link repeats one file name, text and label on thousands of pages, so places name them by number.
    strings: list[str] = []

    @cache
    def number(text: str) -> int:
        strings.append(printable(text))
        return len(strings) - 1

    def place(at: Location, with_excerpt: bool) -> list[object]:
        row: list[object] = [number(at.file), at.line, at.column, number(at.text), number(at.label)]
        excerpt = list(map(printable, at._excerpt)) if with_excerpt and at._excerpt else None
        return [*row, excerpt, at.source and place(at.source, with_excerpt)] if excerpt or at.source else row

    def places(locations: tuple[Location, ...]) -> list[list[object]]:
        # The same link on another page is not worth a second excerpt.
        firsts = {(at.text, at.label): at for at in reversed(locations[:_EXCERPTS])}
        return [place(at, firsts.get((at.text, at.label)) is at) for at in locations]

    page_folders = [_page_folders(finding) for finding in findings]
    # The folder that all pages share is the site's own, or says nothing.
    site = len(folder_of(os.path.commonprefix(list(chain.from_iterable(page_folders)))))  # noqa: RUF071
    rows = []
    for finding, folders in zip(findings, page_folders, strict=True):
        lost = printable(finding.url) if _is_loss(finding) and finding.url else None
        proposal = finding.suggestion
        row = {
            "code": finding.code,
            "severity": finding.severity,
            "message": printable(finding.message),
            "help": finding.help and printable(finding.help),
            "places": places(finding.locations),
            "related": places(finding.related),
            "chain": list(map(printable, finding.chain)),
            "folders": [number(folder_of(split(lost)[0]))] if lost else [number(name[site:]) for name in folders],
            "lost": lost,
            "to": proposal and printable(proposal.to),
            "confident": proposal and proposal.confident,
            "reason": proposal and proposal.reason and printable(proposal.reason),
            "move": lost and proposal and finding.code == "lost-url" and _folder_move(lost, printable(proposal.to)),
        }
        rows.append({name: value for name, value in row.items() if value})
    return {"meanings": {name: code.meaning for name, code in CODES.items()}, "strings": strings, "findings": rows}


def _is_loss(finding: Finding) -> bool:
    return finding.code in ("lost-url", "lost-fragment")


def _page_folders(finding: Finding) -> list[str]:
    """The folders of the built files that hold the fault. The config lies elsewhere, and a lost page nowhere."""
    paths = () if _is_loss(finding) else (at.file for at in finding.locations if not at.file.endswith(".toml"))
    return sorted({folder_of(path.replace(os.sep, "/")) for path in paths})


def _folder_move(old: str, new: str) -> list[str] | None:
    """`a/x/p.html` to `b/a/x/q.html` is a move of `a/` to `b/a/`."""
    if is_absolute(new):
        return None
    before, after = (split(url)[0].removesuffix("index.html").split("/") for url in (old, new))
    # `x/` may be a folder or just a page: only when it keeps its name can it pass for a folder.
    is_folder = before[-2:] == after[-2:]
    before, after = (parts[: -1 if parts[-1] or is_folder else -2] for parts in (before, after))
    # Shared last names are dropped, short of saying that a folder moved into itself or its parent.
    while before and after and before[-1] == after[-1] and not all(map(eq, before[:-1], after[:-1])):
        del before[-1], after[-1]
    return None if before == after else ["/".join(before) + "/", "/".join(after) + "/"]
