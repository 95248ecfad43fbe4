"""Keep every URL of a static site working."""

from postproc._commands.apply import apply
from postproc._commands.check import check
from postproc._commands.diff import diff
from postproc._findings import Error, Finding, Location, Report, Suggestion

__all__ = ["Error", "Finding", "Location", "Report", "Suggestion", "apply", "check", "diff"]
