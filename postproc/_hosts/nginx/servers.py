"""Which of several `server` blocks is the site's. The others forward `http`, `www` or an old domain to it."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from postproc._hosts.nginx.directives import Directive

_ANY_PATH = re.compile(r"\^/?|\^?/?\(?\.\*\)?\$?")


def server_names(server: Directive) -> list[str]:
    return [name for directive in server.block if directive.name == "server_name" for name in directive.arguments]


def _has_name(server: Directive, hostname: str) -> bool:
    # `.example.org` stands for that name and all below it.
    globs = [glob for name in server_names(server) for glob in (name.lstrip("."), re.sub(r"^\.", "*.", name))]
    return any(fnmatchcase(hostname, glob.lower()) for glob in globs)


def _for_every_path(server: Directive) -> list[Directive]:
    roots = (each for each in server.block if each.name == "location" and each.arguments[-1:] == ["/"])
    return [*server.block, *(inner for root in roots if root.arguments[0] != "=" for inner in root.block)]


def _forwards(directive: Directive) -> bool:
    words = directive.arguments
    if directive.name == "rewrite" and len(words) == 3:
        return words[2] in ("permanent", "redirect") and _ANY_PATH.fullmatch(words[0]) is not None
    return directive.name == "return"


def site_server(servers: Sequence[Directive], hostname: str) -> Directive | None:
    """`hostname` is that of the site, or empty. Of equally likely servers, the first is taken."""

    def likelihood(server: Directive) -> tuple[bool, ...]:
        directives = _for_every_path(server)
        return (
            bool(hostname) and _has_name(server, hostname),
            not any(map(_forwards, directives)),
            any(directive.name == "root" for directive in directives),
            any(directive.name == "listen" and "ssl" in directive.arguments for directive in directives),
        )

    return max(servers, key=likelihood, default=None)
