"""Tell the fields of a list that has no fixed format, by their titles or keys and by their values."""

import re

SOURCE_WORDS = frozenset({"from", "source", "src", "old", "original", "origin", "legacy", "previous", "before"})
TARGET_WORDS = frozenset({"to", "target", "destination", "dest", "new", "location", "after"})
STATUS_WORDS = frozenset({"status", "code", "statuscode", "type", "permanent"})
_FILLER = {"", "url", "urls", "uri", "path", "page", "link", "address", "redirect", "redirects", "http", "s", "is"}
_STATUS_NAMES = {"permanent": "301", "true": "301", "temporary": "302", "temp": "302", "false": "302"}


def is_named(name: str, role: frozenset[str]) -> bool:
    """Whether a name such as `Old URL`, `old_url` or `oldUrl` says that role and nothing else."""
    words = set(re.split(r"[\s_()#:-]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    return bool(words & role) and words <= role | _FILLER


def looks_like_url(text: str) -> bool:
    return re.search(r"/|\.\w", text) is not None


def status_digits(written: str) -> str | None:
    """`301` for `301.0`, `301 Moved` or `permanent`. Other text comes back as it is."""
    number = re.match(r"([0-9]{3})(?:[.,]0+$|$|!|\s)", written)
    return number[1] if number else _STATUS_NAMES.get(written.lower(), written or None)
