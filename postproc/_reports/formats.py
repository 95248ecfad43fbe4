"""The report formats, each imported only when asked for."""

from importlib import import_module

from postproc._findings import Report

# Each is a module of this package with `render(report) -> str`.
FORMATS = ("text", "json", "github", "sarif", "junit", "html")


def render(name: str, report: Report) -> str:
    text: str = import_module(f"postproc._reports.{name}").render(report)
    return text
