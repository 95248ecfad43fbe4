"""The `redirects` of `vercel.json`."""

import json
import re
from typing import Any

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    JsonLayout,
    NativeRule,
    exact,
    from_camel_case,
    opaque,
    request_forms,
    target_parts,
    to_camel_case,
)
from postproc._urls import decode

_SPECIAL = r"[:*+?(){}\\]"


def _entries(rule: NativeRule) -> list[str]:
    if (rule.source + "/").startswith("/.well-known/"):
        raise InexpressibleError("does not redirect under /.well-known")
    forms = request_forms(rule.source)
    # Vercel does not say whether it decodes a path before matching, so both are written.
    if rule.source not in forms and not re.search("[%?#]", rule.source):
        forms.append(rule.source)
    capture, use = (":rest(.*)", ":rest") if rule.wildcard else ("", "")
    sources = [re.sub(_SPECIAL, r"\\\g<0>", form) + capture for form in forms]
    target = rule.target._replace(query=rule.target.query.replace("+", "%20"))
    destination = "".join(target_parts(target, unsafe=":*+()$")) + use
    if max(map(len, [*sources, destination])) > 4096:
        raise InexpressibleError("allows 4,096 characters for a source or a target")
    return [json.dumps({"source": source, "destination": destination, "statusCode": rule.status}) for source in sources]


def _read(entry: dict[str, Any], offset: int) -> HandRule:
    source, target = str(entry.get("source")), entry.get("destination")
    literal = re.match(r"(?:[^:*+?(){}\\]|\\.)*", source)
    path = decode(re.sub(r"\\(.)", r"\1", literal[0] if literal else ""))
    if not literal or literal[0] != source:
        return opaque(path, offset)
    status = entry.get("statusCode", 307 if entry.get("permanent") is False else 308)
    if not isinstance(target, str) or not isinstance(status, int) or entry.keys() & {"has", "missing"}:
        return HandRule(exact(path), None, 0, offset)
    return HandRule(exact(path), exact(target), status, offset)


VERCEL = Dialect(
    "Vercel",
    _entries,
    JsonLayout("redirects", _read, from_camel_case, to_camel_case),
    "vercel.json",
    in_site=False,
    case="unknown",
    most_rules=2048,
    most_wildcards=2048,
)
