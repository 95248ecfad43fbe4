"""The lines of a `_redirects` file, as Netlify, Cloudflare and GitLab write them: `from [query] to [status[!]]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_STATUS = re.compile(r"([0-9]{3})?(!?)")
_URL_STARTS = ("/", "http://", "https://")


class RedirectLine(NamedTuple):
    """One line that is neither blank nor a comment. Both URLs are as written, with their `*` and `:name`."""

    line: int
    source: str
    target: str = ""
    # None where the line leaves it to the host: 302 on Cloudflare, 301 on the others.
    status: int | None = None
    forced: bool = False
    # Such as `id=:id` before the target, and `Country=de` after the status.
    conditions: tuple[str, ...] = ()
    # Why the line is not a rule, if it is not.
    fault: str | None = None


def parse_redirects_file(text: str) -> Iterator[RedirectLine]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = line.split()
        words = words[: next((index for index, word in enumerate(words) if word.startswith("#")), None)]
        if words:
            yield _rule(number, words[0], words[1:])


def _rule(line: int, source: str, words: list[str]) -> RedirectLine:
    at = next((index for index, word in enumerate(words) if word.startswith(_URL_STARTS) or "=" not in word), None)
    if at is None or words[at].rstrip("!").isdecimal():
        return RedirectLine(line, source, fault="it has no target")
    query, target, rest = words[:at], words[at], words[at + 1 :]
    status, forced = None, False
    if rest and (code := _STATUS.fullmatch(rest[0])):
        status, forced, rest = int(code[1]) if code[1] else None, bool(code[2]), rest[1:]
    stray = next((word for word in rest if "=" not in word), None)
    fault = stray and f"`{stray}` is neither a status nor a condition; a space in a URL is %20"
    return RedirectLine(line, source, target, status, forced, (*query, *rest), fault)
