"""A JSON host file. Rules are spliced into its text, so that everything else keeps its layout and comments."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence

from postproc._hosts.rule_language import JsonFormat
from postproc._json import JsonNode, JsonText
from postproc._record import digest
from postproc._served.hand_rules import is_pattern
from postproc._text import newline_of


def digest_of(entry: object) -> str:
    """The same however a formatter lays the rule out."""
    return digest(json.dumps(entry, sort_keys=True).encode())


class JsonFile:
    """The text of such a file, and which of the rules in it are postproc's."""

    rejection = None
    keeps_exact_rules_first = True

    def __init__(
        self,
        layout: JsonFormat,
        name: str,
        content: str,
        recorded: Mapping[str, list[str]],
        is_site: Callable[[object], bool],
        settings: Mapping[str, bool],
    ) -> None:
        """`recorded` has the digests of the rules that postproc wrote; `is_site` knows the site's `public` folder."""
        self._key = layout.key
        self.text = JsonText(name, content)
        self._newline = newline_of(content)
        indent = re.search(r'^([ \t]+)"', content, re.MULTILINE)
        self._step = indent[1] if indent else "  "
        sites = layout.holders(self.text)
        self._holder = self._choose(sites, layout.parent, is_site)
        self._list = self.text.members(self._holder).get(layout.key)
        file = os.path.basename(name)
        # One firebase.json may describe several sites, each with a list of its own.
        self._record_key = f"{file}#{self._holder.value.get('public')}" if layout.parent else file
        # The only site keeps its rules when its folder is renamed.
        is_only = layout.parent is not None and len(sites) == 1
        self._recorded_as = [k for k in recorded if k == self._record_key or (is_only and k.startswith(f"{file}#"))]
        ours = {known for key in self._recorded_as for known in recorded[key]}
        items = self.text.items(self._holder, layout.key)
        self._items = [(item, bool(ours) and digest_of(item.value) in ours) for item in items]
        self.rules = [layout.parse(item) for item, is_ours in self._items if not is_ours]
        others = (self._holder.value.get(key) for key in layout.counted_too)
        # What else counts against the host's limit on rules.
        self.other_routes = sum(len(routes) for routes in others if isinstance(routes, list))
        self.settings = layout.read_settings(self._holder.value)
        # The rules count on the config's settings, and the host knows only those in its file.
        self._unset = {k: v for k, v in layout.write_settings(settings).items() if k not in self._holder.value}
        self._indent = self._indent_at(self._holder.start) + self._step
        self.bytes_per_entry = len(f",{self._newline}{self._indent}{self._step}")

    def _choose(self, sites: list[JsonNode], key: str | None, is_site: Callable[[object], bool]) -> JsonNode:
        chosen = [site for site in sites if is_site(site.value.get("public"))] if len(sites) > 1 else sites
        if len(chosen) != 1:
            message = f"postproc cannot tell which `{key}` entry is this site"
            hint = f"give the file exactly one `{key}` entry whose `public` is the site's folder"
            raise self.text.fault(sites[0].start if sites else 0, message, hint)
        return chosen[0]

    def _indent_at(self, offset: int) -> str:
        line = self.text.text[self.text.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    @property
    def bytes_taken(self) -> int:
        return len(self.render(["{}"], has_wildcards=False).encode())

    def record(self, entries: Sequence[str]) -> dict[str, list[str]]:
        """The record's keys for this file, once it holds these rules. An empty list is a key to forget."""
        digests = sorted(digest_of(json.loads(entry)) for entry in entries)
        return {key: [] for key in self._recorded_as} | {self._record_key: digests}

    def render(self, entries: Sequence[str], *, has_wildcards: bool) -> str:
        text, line = self.text.text, self._newline + self._indent
        new = [line + self._step + entry for entry in entries]
        members = [f'{line}"{key}": {json.dumps(value)}' for key, value in self._unset.items()]
        if self._list is None and entries:
            members.append(f'{line}"{self._key}": [{",".join(new)}{line}]')
        if members:
            children = self.text.children(self._holder)
            at = children[-1].end if children else self._holder.start + 1
            close = "" if "\n" in text[at : self._holder.end] else line.removesuffix(self._step)
            text = text[:at] + "," * bool(children) + ",".join(members) + close + text[at:]
        if self._list is None or not (entries or any(is_ours for _, is_ours in self._items)):
            return text
        items = self._spliced(self._list, new, line, has_wildcards)
        return f"{text[: self._list.start]}[{items}]{text[self._list.end :]}"

    def _spliced(self, array: JsonNode, new: list[str], line: str, has_wildcards: bool) -> str:
        """Our rules keep their place, but go before any pattern. Wildcards go after the exact rules above that."""
        text = self.text.text
        first_pattern = next((rule.offset for rule in self.rules if is_pattern(rule)), None)
        pieces: list[str] = []
        comments, position, placed = "", array.start + 1, False
        for item, is_ours in self._items:
            comma = self.text.without_comments.find(",", position, item.start)
            gap = text[position : item.start] if comma < 0 else text[position:comma] + text[comma + 1 : item.start]
            position = item.end
            if not placed and ((is_ours and not has_wildcards) or item.start == first_pattern):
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
