"""The report formats, each imported only when asked for."""

import re
from importlib import import_module

from postproc._findings import Report

# Each is a module of this package with `render(report) -> str`.
FORMATS = ("text", "json", "github", "sarif", "junit", "html", "markdown")
# How a report starts in each format but text and github.
_START = r"""(?xs) \{"version":\ \d+,\ "summary":\ \{"errors":\ \d+,\ "warnings":\ \d+,\ "pages":
    | \{"\$schema":\ "[^"]*",\ "version":\ "2\.1\.0",\ "runs":\ \[\{"tool":\ \{"driver":\ \{"name":\ "postproc"
    | <\?xml[^>]*>\s*<testsuites\ [^>]*name="postproc"
    | <!doctype\ html>.{0,1000}
      <title>(?:No\ findings|[\d,]+\ errors?,\ [\d,]+\ warnings?)[^<]*\ -\ postproc</title>
    | <!--\ postproc\ report\ -->"""
_GITHUB_LAST_LINE = r"postproc: [\d,]+ errors?, [\d,]+ warnings?"
_FAULTS = r"[\d,]+ (?:errors?|warnings?|links? to rewrite)"
_TEXT_LAST_LINE = rf"(?:ok|{_FAULTS}(?:, {_FAULTS})*): (?:checked )?[\d,]+ (?:page|redirect)s? .*"
_TEXT_FIRST_LINE = r"(?:error|warning)\[[a-z0-9-]+\]: |note: |create |update |remove "


def is_report(text: str) -> bool:
    """Whether this is what an earlier run wrote, in any format. A log that only ends with a report is not."""
    if re.match(_START, text):
        return True
    lines = text.splitlines() or [""]
    if re.fullmatch(_GITHUB_LAST_LINE, lines[-1]):
        return all(line.startswith("::") for line in lines[:-1])
    if re.fullmatch(_TEXT_LAST_LINE, lines[-1]):
        return len(lines) == 1 or bool(re.match(_TEXT_FIRST_LINE, lines[0]))
    # A run that stopped at its config has counted no pages.
    return text.startswith("error[invalid-config]: ") and bool(re.fullmatch(_FAULTS, lines[-1]))


def render(name: str, report: Report) -> str:
    text: str = import_module(f"postproc._reports.{name}").render(report)
    return text
