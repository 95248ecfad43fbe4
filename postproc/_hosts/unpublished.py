"""The files of a site that a host leaves out when it publishes."""

import re
from collections.abc import Container
from typing import NamedTuple


class Omission(NamedTuple):
    # Matches a file up to the end of the name that is at fault.
    names: re.Pattern[str]
    reason: str
    cure: str

    def message(self, name: object) -> str:
        return f"{name} will not be published: {self.reason}"


def _omission(name: str, reason: str, cure: str = "rename it") -> Omission:
    return Omission(re.compile(rf"(?:[^/]*/)*?(?:{name})(?:/|\Z)"), reason, cure)


_OMISSIONS = {
    "github-pages": _omission(
        r"[_.#][^/]*|[^/]*~|^node_modules|^vendor",
        "GitHub Pages leaves it out when it publishes a branch through Jekyll",
        "add an empty .nojekyll to the site's root",
    ),
    "netlify": _omission(r"(?!\.well-known/)\.[^/]*", "Netlify leaves out names that start with a dot"),
    "cloudflare": _omission(r"^_redirects\Z", "Cloudflare reads that file and does not serve it"),
    "firebase": _omission(
        r"\.[^/]*\Z|node_modules",
        "Firebase's default `ignore` list leaves it out",
        "rename it, or change that list and turn this warning off",
    ),
}


def omission_of(host: str, files: Container[str]) -> Omission | None:
    """What the host would leave out of a site with these files, if anything."""
    return None if host == "github-pages" and ".nojekyll" in files else _OMISSIONS.get(host)
