"""Keep every URL of a static site working."""

from importlib import import_module
from typing import TYPE_CHECKING

from postproc._findings import Error, Finding, Location, Report, Suggestion

__all__ = ["Error", "Finding", "Location", "Report", "Suggestion", "apply", "check", "diff", "fix", "verify"]

if TYPE_CHECKING:
    from postproc._commands.apply import apply
    from postproc._commands.check import check
    from postproc._commands.diff import diff
    from postproc._commands.fix import fix
    from postproc._commands.verify import verify
else:

    def __getattr__(name: str) -> object:
        """Import each command on first use, since start-up is much of a small site's time."""
        if name not in __all__:
            raise AttributeError(f"module 'postproc' has no attribute {name!r}")
        return getattr(import_module(f"postproc._commands.{name}"), name)

    def __dir__() -> list[str]:
        return __all__
