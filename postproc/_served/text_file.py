"""A host file of lines, in which postproc owns one marked block."""

import re
from collections.abc import Iterable, Mapping, Sequence

from postproc._findings import Finding, invalid
from postproc._hosts.rule_language import FileContext, NativeRules, RuleLanguage, TextFormat
from postproc._served.hand_rules import is_pattern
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
        message, hint = f"this block has version {version}, and this postproc reads {VERSION}", "upgrade postproc"
    elif [version for _, version in marks] != [VERSION, None]:
        message = "postproc cannot tell its own rules from yours: its marks do not make one pair"
        hint = "delete the generated rules along with their marks"
    else:
        return range(first, marks[1][0] + 1)
    raise invalid([Finding("invalid-config", message, (text.line(first + 1, "the first mark"),), help=hint)])


class TextFile:
    """The lines of such a file, and the rules that people wrote outside the block."""

    settings: Mapping[str, bool | None] = {}
    other_routes = 0

    def __init__(self, language: RuleLanguage, name: str, content: str, folder: str, *, managed: bool) -> None:
        assert isinstance(language.format, TextFormat)
        self._language = language
        self._format = language.format
        self._newline = newline_of(content)
        self._lines: list[str] = _LINE.findall(content)
        self._block = _find_block(SourceText(name, content), self._lines) if managed else range(0)
        # With the block blanked out, the other lines keep their numbers.
        blanked = (" \n" if index in self._block else line for index, line in enumerate(self._lines))
        self.text = SourceText(name, "".join(blanked))
        self._context = FileContext(self.text, folder)
        self.rules = list(self._format.parse(self._context))
        self.keeps_exact_rules_first = self._format.after_exact
        self.bytes_per_entry = len(self._newline)

    @property
    def is_outer_config(self) -> bool:
        return self._format.is_outer_config(self.text)

    @property
    def rejection(self) -> str | None:
        if (found := self._format.rejects(self.text)) is None:
            return None
        reason, offset = found
        return f"ignores all of {self.text.file}, as {reason} (line {self.text.line_number(offset)})"

    @property
    def bytes_taken(self) -> int:
        return len(self._with([_BEGIN, _END], 0).encode()) + len(self._newline)

    def render(self, rules: NativeRules, *, always: bool) -> str:
        """Without rules there is no block, unless `always`."""
        if not (rules.exact or rules.wildcards):
            lines: Iterable[str] | None = [] if always else None
        elif self._format.render:
            lines = self._format.render(rules, self._context)
        else:
            lines = self._language.entries(rules)
        block = [] if lines is None else [_BEGIN, *lines, _END]
        return self._with(block, self._position(has_wildcards=bool(rules.wildcards)))

    def _position(self, *, has_wildcards: bool) -> int:
        """The line before which the block goes."""
        if not self._format.after_exact:
            return 0
        pattern = next(filter(is_pattern, self.rules), None)
        index = len(self._lines) if pattern is None else self.text.line_number(pattern.offset) - 1
        # The block keeps its place, unless its wildcards would then stand before hand-written exact rules.
        if self._block and self._block.start < index and not has_wildcards:
            return self._block.start
        # A comment stays with the pattern that it explains.
        while pattern and index and index - 1 not in self._block and self._lines[index - 1].lstrip().startswith("#"):
            index -= 1
        return index

    def _with(self, block: Sequence[str], position: int) -> str:
        kept = ["" if index in self._block else line for index, line in enumerate(self._lines)]
        before = "".join(kept[:position])
        if block and before and not before.endswith(("\n", "\r")):
            before += self._newline
        return before + "".join(line + self._newline for line in block) + "".join(kept[position:])
