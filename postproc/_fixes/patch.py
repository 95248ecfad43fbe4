"""A unified diff that `git apply` and `patch -p1` take.

Our edits keep every line in its place. So no search for matching lines is needed, which in difflib is quadratic.
"""

import os
import re
from collections.abc import Iterator

_CONTEXT = 3
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def _name(side: bytes, path: str) -> bytes:
    name = side + os.fsencode(path)
    if re.search(rb'[\x00-\x1f"\\]', name):
        return b'"' + re.sub(rb'[\x00-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name) + b'"'
    return name + b"\t" if b" " in name else name


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    # In UTF-16, a letter may hold the byte of a line break.
    if len(old) != len(new):
        yield from (b"@@ -1,%d +1,%d @@\n" % (len(old), len(new)), *_marked(b"-", old), *_marked(b"+", new))
        return
    spans: list[list[int]] = []
    for number in (number for number in range(len(old)) if old[number] != new[number]):
        start, end = max(0, number - _CONTEXT), min(len(old), number + 1 + _CONTEXT)
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    for start, end in spans:
        yield b"@@ -%d,%d +%d,%d @@\n" % (start + 1, end - start, start + 1, end - start)
        for before, after in zip(old[start:end], new[start:end], strict=True):
            yield from (
                _marked(b" ", [before]) if before == after else (*_marked(b"-", [before]), *_marked(b"+", [after]))
            )


def unified_diff(path: str, old: bytes, new: bytes) -> bytes:
    header = b"--- %s\n+++ %s\n" % (_name(b"a/", path), _name(b"b/", path))
    return header + b"".join(_hunks(_LINE.findall(old), _LINE.findall(new)))
