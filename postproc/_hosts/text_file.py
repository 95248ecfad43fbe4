"""A host file of lines, in which postproc owns one marked block."""

import re
from collections.abc import Sequence

from postproc._findings import Finding, invalid
from postproc._hosts.dialect import NativeRule, TextLayout
from postproc._text import SourceText, newline_of

VERSION = "1"
_BEGIN = f"# postproc begin {VERSION}: `postproc apply` replaces the lines from here to `postproc end`"
_END = "# postproc end"
_MARK = re.compile(r"[ \t]*# postproc (?:begin (\d+)|end)\b")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def has_block(content: bytes) -> bool:
    return b"# postproc begin " in content


def _find_block(text: SourceText, lines: Sequence[str]) -> range:
    marks = [(index, mark[1]) for index, line in enumerate(lines) if (mark := _MARK.match(line))]
    if not marks:
        return range(0)
    first, version = marks[0]
    if version not in (None, VERSION):
        message, cure = f"this block has version {version}, and this postproc reads {VERSION}", "upgrade postproc"
    elif [version for _, version in marks] != [VERSION, None]:
        message = "postproc cannot tell its own rules from yours: its marks do not make one pair"
        cure = "delete the generated rules along with their marks"
    else:
        return range(first, marks[1][0] + 1)
    raise invalid([Finding("invalid-config", message, (text.line(first + 1, "the first mark"),), help=cure)])


class TextFile:
    def __init__(self, layout: TextLayout, name: str, content: str, folder: str, *, managed: bool) -> None:
        self._layout = layout
        self._folder = folder
        self._newline = newline_of(content)
        self._lines: list[str] = _LINE.findall(content)
        self._block = _find_block(SourceText(name, content), self._lines) if managed else range(0)
        # With the block blanked out, the other lines keep their numbers.
        blanked = (" \n" if index in self._block else line for index, line in enumerate(self._lines))
        self.text = SourceText(name, "".join(blanked))
        self.rules = list(layout.read(self.text, folder))
        self.settings: dict[str, bool | None] = {}
        self.bytes_per_entry = len(self._newline)

    @property
    def bytes_taken(self) -> int:
        return len(self._with([_BEGIN, _END]).encode())

    def render(self, rules: Sequence[NativeRule], *, always: bool) -> str:
        return self._with([_BEGIN, *self._layout.block(rules, self._folder), _END] if rules or always else [])

    def _position(self) -> int:
        """The line before which the block goes."""
        if not self._layout.after_exact:
            return 0
        pattern = next((rule for rule in self.rules if rule.source.captures), None)
        index = len(self._lines) if pattern is None else (self.text.span(pattern.offset, pattern.offset).line or 1) - 1
        if self._block and self._block.start < index:
            return self._block.start
        # A comment stays with the pattern that it explains.
        while pattern and index and self._lines[index - 1].lstrip().startswith("#"):
            index -= 1
        return index

    def _with(self, block: Sequence[str]) -> str:
        kept = ["" if index in self._block else line for index, line in enumerate(self._lines)]
        position = self._position()
        before = "".join(kept[:position])
        if block and before and not before.endswith(("\n", "\r")):
            before += self._newline
        return before + "".join(line + self._newline for line in block) + "".join(kept[position:])
