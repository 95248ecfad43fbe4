"""A JSON host file. Rules are spliced into its text, so that everything else keeps its layout and comments."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from postproc._findings import Error, Finding, invalid
from postproc._hosts.dialect import JsonLayout
from postproc._site.record import digest
from postproc._text import SourceText, newline_of

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Node(NamedTuple):
    value: Any
    start: int
    end: int


def digest_of(entry: object) -> str:
    """The same however a formatter lays the rule out."""
    return digest(json.dumps(entry, sort_keys=True).encode())


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else " " * len(match[0])


class JsonFile:
    def __init__(
        self,
        layout: JsonLayout,
        name: str,
        content: str,
        recorded: Mapping[str, list[str]],
        is_site: Callable[[object], bool],
        settings: Mapping[str, bool],
    ) -> None:
        """`recorded` has the digests of the rules that postproc wrote; `is_site` knows the site's `public` folder."""
        self._key = layout.key
        self.text = SourceText(name, content)
        self._newline = newline_of(content)
        indent = re.search(r'^([ \t]+)"', content, re.MULTILINE)
        self._step = indent[1] if indent else "  "
        # Firebase allows comments.
        self._plain = _STRING_OR_COMMENT.sub(_blank_comment, content)
        self._holder = self._root()
        sites = self._member(self._holder, layout.parent) if layout.parent else None
        if layout.parent:
            self._holder = self._choose(sites, layout.parent, is_site)
        self._list = self._member(self._holder, layout.key)
        file = os.path.basename(name)
        # One firebase.json may describe several sites, each with a list of its own.
        self._record_key = f"{file}#{self._holder.value.get('public')}" if layout.parent else file
        # The only site keeps its rules when its folder is renamed.
        is_only = sites is not None and (isinstance(sites.value, dict) or len(sites.value) == 1)
        self._recorded_as = [k for k in recorded if k == self._record_key or (is_only and k.startswith(f"{file}#"))]
        ours = {known for key in self._recorded_as for known in recorded[key]}
        if self._list and not isinstance(self._list.value, list):
            raise self._fault(self._list.start, f"`{layout.key}` is not a list")
        self._items = [(item, bool(ours) and digest_of(item.value) in ours) for item in self._children(self._list)]
        theirs = (item for item, is_ours in self._items if not is_ours and isinstance(item.value, dict))
        self.rules = [layout.read(item.value, item.start) for item in theirs]
        self.settings = layout.read_settings(self._holder.value)
        # The rules count on the config's settings, and the host knows only those in its file.
        self._unset = {k: v for k, v in layout.write_settings(settings).items() if k not in self._holder.value}
        self._indent = self._indent_at(self._holder.start) + self._step
        self.bytes_per_entry = len(f",{self._newline}{self._indent}{self._step}")

    def _fault(self, offset: int, message: str, cure: str = "mend the file; postproc has not changed it") -> Error:
        return invalid([Finding("invalid-config", message, (self.text.span(offset, offset + 1, "here"),), help=cure)])

    def _root(self) -> _Node:
        try:
            value = json.loads(self._plain)
        except json.JSONDecodeError as problem:
            raise self._fault(problem.pos, f"this is not valid JSON: {problem.msg}") from None
        except (RecursionError, ValueError):
            raise self._fault(0, "a value is too large or nested too deeply") from None
        if not isinstance(value, dict):
            raise self._fault(0, "this is not a JSON object")
        return _Node(value, self._plain.index("{"), self._plain.rindex("}") + 1)

    def _children(self, node: _Node | None) -> list[_Node]:
        """The items of a list, or the keys and values of an object in turn."""
        children: list[_Node] = []
        position = node.start + 1 if node else 0
        while node and (gap := _BETWEEN.match(self._plain, position)) and gap.end() < node.end - 1:
            value, position = _DECODER.raw_decode(self._plain, gap.end())
            children.append(_Node(value, gap.end(), position))
        return children

    def _member(self, node: _Node, key: str) -> _Node | None:
        children = self._children(node)
        return {name.value: value for name, value in zip(children[::2], children[1::2], strict=True)}.get(key)

    def _choose(self, node: _Node | None, key: str, is_site: Callable[[object], bool]) -> _Node:
        options = self._children(node) if node and isinstance(node.value, list) else [node]
        objects = [option for option in options if option and isinstance(option.value, dict)]
        if len(objects) > 1:
            objects = [option for option in objects if is_site(option.value.get("public"))]
        if len(objects) != 1:
            cure = f"give the file exactly one `{key}` entry whose `public` is the site's folder"
            raise self._fault(node.start if node else 0, f"postproc cannot tell which `{key}` entry is this site", cure)
        return objects[0]

    def _indent_at(self, offset: int) -> str:
        line = self.text.text[self.text.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    @property
    def bytes_taken(self) -> int:
        return len(self.render(["{}"]).encode())

    def record(self, entries: Sequence[str]) -> dict[str, list[str]]:
        """The record's keys for this file, once it holds these rules. An empty list is a key to forget."""
        digests = sorted(digest_of(json.loads(entry)) for entry in entries)
        return {key: [] for key in self._recorded_as} | {self._record_key: digests}

    def render(self, entries: Sequence[str]) -> str:
        text, line = self.text.text, self._newline + self._indent
        new = [line + self._step + entry for entry in entries]
        members = [f'{line}"{key}": {json.dumps(value)}' for key, value in self._unset.items()]
        if self._list is None and entries:
            members.append(f'{line}"{self._key}": [{",".join(new)}{line}]')
        if members:
            children = self._children(self._holder)
            at = children[-1].end if children else self._holder.start + 1
            close = "" if "\n" in text[at : self._holder.end] else line.removesuffix(self._step)
            text = text[:at] + "," * bool(children) + ",".join(members) + close + text[at:]
        if self._list is None or not (entries or any(is_ours for _, is_ours in self._items)):
            return text
        return f"{text[: self._list.start]}[{self._spliced(self._list, new, line)}]{text[self._list.end :]}"

    def _spliced(self, array: _Node, new: list[str], line: str) -> str:
        text = self.text.text
        first_pattern = next((rule.offset for rule in self.rules if rule.source.captures), None)
        pieces: list[str] = []
        comments, position, placed = "", array.start + 1, False
        for item, is_ours in self._items:
            comma = self._plain.find(",", position, item.start)
            gap = text[position : item.start] if comma < 0 else text[position:comma] + text[comma + 1 : item.start]
            position = item.end
            if not placed and (is_ours or item.start == first_pattern):
                pieces += new
                placed = True
            if not is_ours:
                pieces.append(comments + gap + text[item.start : item.end])
                comments = ""
            elif gap.strip():
                comments += gap.rstrip() + self._newline
        tail = comments + text[position : array.end - 1]
        body = ",".join(pieces if placed else pieces + new)
        return body + (tail if tail.strip() or (body and "\n" in tail) else line if new else "")
