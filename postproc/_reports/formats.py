"""The report formats, each imported only when asked for."""

import re
from importlib import import_module

from postproc._findings import Report

# Each is a module of this package with `render(report) -> str`.
FORMATS = ("text", "json", "github", "sarif", "junit", "html", "markdown")
# How a report starts in each format but text, and how the text report ends.
_START = re.compile(
    r"""\{"version":\ \d+,\ "summary":
    | \{.{0,300}sarif.{0,300}"name":\ ?"postproc"
    | <\?xml[^>]*>\s*<testsuites\ [^>]*name="postproc"
    | <!doctype\ html>.{0,1000}\ -\ postproc</title>
    | <!--\ postproc\ report\ -->
    | ::(?:error|warning|notice)\b""",
    re.VERBOSE | re.DOTALL,
)
_LAST_LINE = re.compile(
    r"(?:postproc: .*|ok|[\d,]+ (?:errors?|warnings?|links? to rewrite)(?:, [\d,]+ warnings?)?)(?:: (?:checked )?\d.*)?"
)


def is_report(text: str) -> bool:
    """Whether this is what an earlier run wrote, in any format."""
    return bool(_START.match(text) or _LAST_LINE.fullmatch(text[-1000:].rstrip().rpartition("\n")[2]))


def render(name: str, report: Report) -> str:
    text: str = import_module(f"postproc._reports.{name}").render(report)
    return text
