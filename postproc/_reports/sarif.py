"""SARIF 2.1.0, for code scanning services and editors."""

import json
import os
from importlib.metadata import version
from pathlib import Path

from postproc._findings import CODES, Finding, Location, Report, counted
from postproc._reports.annotations import places_to_edit, repository_path
from postproc._reports.text import printable
from postproc._urls import encode

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub keeps 100 locations of a result, and rejects the whole file past 1,000.
_MOST_PLACES = 100
# In a message, brackets make a link (section 3.11.6) and braces a placeholder (3.11.5).
_MESSAGE = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(report: Report) -> str:
    codes = sorted({finding.code for finding in report.findings})
    notes = [{"level": "note", "message": _message(note)} for note in report.notes]
    run = {
        "tool": {"driver": {"name": "postproc", "version": version("postproc"), "rules": list(map(_rule, codes))}},
        "invocations": [{"executionSuccessful": "invalid-config" not in codes, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, codes.index(finding.code)) for finding in report.findings],
        "properties": {"summary": dict(report.summary)},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_MESSAGE)}


def _rule(code: str) -> dict[str, object]:
    meaning = _message(CODES[code].meaning)
    return {
        "id": code,
        "shortDescription": meaning,
        "fullDescription": meaning,
        "help": meaning,
        "defaultConfiguration": {"level": CODES[code].severity},
    }


def _result(finding: Finding, rule: int) -> dict[str, object]:
    places, related = places_to_edit(finding.locations), places_to_edit(finding.related)
    text = finding.message + (f"; {finding.help}" if finding.help else "")
    if len(places) > 1:
        text += f" ({counted(len(places), 'place')})"
    return {
        "ruleId": finding.code,
        "ruleIndex": rule,
        "level": finding.severity,
        "message": _message(text),
        "locations": [_location(at) for at in places[:_MOST_PLACES]],
        "relatedLocations": [{"id": number, **_location(at)} for number, at in enumerate(related[:_MOST_PLACES], 1)],
    }


def _location(at: Location) -> dict[str, object]:
    path = repository_path(at.file)
    uri = Path(path).as_uri() if os.path.isabs(path) else encode(path, keep="/")
    physical: dict[str, object] = {"artifactLocation": {"uri": uri}}
    if at.line:
        physical["region"] = {"startLine": at.line, "startColumn": at.column or 1}
    return {"physicalLocation": physical, **({"message": _message(at.label)} if at.label else {})}
