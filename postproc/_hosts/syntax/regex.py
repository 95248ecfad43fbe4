"""The regular expressions that mean no more than patterns do: text, `.*`, `[^/]+`, groups, `|` and `?`."""

import re
from collections import deque
from itertools import count

from postproc._hosts.syntax.shapes import (
    Shape,
    UnconvertibleError,
    Wild,
    captured,
    literal,
    optional,
    sequence,
    substituted,
)
from postproc._urls import FILE_EXTENSIONS, extension, is_page

_TOKEN = re.compile(
    r"(?:\.|\[\^\\?/\])[*+]\??|\[[^\]\\^]\]|\((?:\?:|\?P?<\w+>)?|\\x[0-9a-fA-F]{2}|\\.|.",
    re.DOTALL,
)
_DEEPEST = 20


def _free_form(token: str) -> UnconvertibleError:
    return UnconvertibleError(f"it is a free-form regular expression (at `{token}`)")


class _Parser:
    def __init__(self, expression: str, prefix: str) -> None:
        self.tokens = deque(_TOKEN.findall(expression))
        self.groups = count(1)
        self.wilds = count(1)
        self.prefix = prefix

    def whole(self) -> list[Shape]:
        shapes = self.alternatives(0)
        if self.tokens:
            raise _free_form(self.tokens[0])
        return shapes

    def alternatives(self, depth: int) -> list[Shape]:
        options: list[list[list[Shape]]] = [[]]
        while self.tokens and self.tokens[0] != ")":
            token = self.tokens.popleft()
            if token == "|":
                options.append([])
            elif token == "?" and options[-1]:
                options[-1].append(optional(options[-1].pop()))
            else:
                options[-1].append(self.atom(token, depth))
        shapes = [shape for pieces in options for shape in sequence(pieces)]
        absent = {name: () for shape in shapes for name in shape.captures}
        return sequence([[Shape(shape.parts, {**absent, **shape.captures}) for shape in shapes]])

    def atom(self, token: str, depth: int) -> list[Shape]:
        if token.startswith("(") and depth < _DEEPEST and not (self.tokens and self.tokens[0] == "?"):
            names = [] if token == "(?:" else [str(next(self.groups)), *re.findall(r"<(\w+)>", token)]
            shapes = self.alternatives(depth + 1)
            if not self.tokens:
                raise _free_form(token)
            self.tokens.popleft()
            for name in names:
                shapes = captured(name, shapes)
            return shapes
        if token[:2] in (".*", ".+", "[^"):
            wild = Wild(f"{self.prefix}{next(self.wilds)}", star=token[0] == ".", required=token.startswith(".+"))
            # `[^/]*` may match nothing, which a wildcard for one segment may not.
            may_be_absent = not wild.star and "*" in token
            return [Shape((wild,)), Shape()] if may_be_absent else [Shape((wild,))]
        if token in ("^", "$"):
            return [Shape((), {token: ()})]
        if token.startswith("\\x") and len(token) == 4:
            return literal("%" + token[2:])
        if token[0] in "\\[" and len(token) > 1 and not (token[0] == "\\" and token[1].isalnum()):
            return literal(as_url(token[1]))
        if token[0] in "\\[(*+?{":
            raise _free_form(token)
        # A bare dot matches anything, but it is nearly always a dot that nobody escaped.
        return literal(as_url(token))


def as_url(path: str) -> str:
    """Spell a decoded path, as servers match it, the way a URL would."""
    return path.replace("%", "%25").replace("?", "%3F").replace("#", "%23").replace("\\", "%5C")


def regex_piece(expression: str, name: str) -> list[Shape]:
    """An expression that is one capture of a larger pattern."""
    shapes = [Shape(shape.parts) for shape in _Parser(expression, f"{name}_").whole()]
    first = shapes[0].parts
    if len(first) == 1 and isinstance(only := first[0], Wild) and not any(shape.parts for shape in shapes[1:]):
        shapes[0] = Shape((only._replace(name=name),))
    return captured(name, shapes)


def regex_shapes(expression: str, *, whole: bool = False) -> list[Shape]:
    """An expression that is searched for in a path, unless it must match the `whole` of it."""
    shapes = []
    for shape in captured("0", _Parser(expression, "").whole()):
        last = shape.parts[-1] if shape.parts else ""
        closed = last.star if isinstance(last, Wild) else names_a_file(last)
        tail = () if whole or closed or "$" in shape.captures else (Wild("rest", star=True),)
        # Without `^`, an expression such as `\.php$` can only be meant for the end of a name.
        is_ending = str(shape.parts[0] if shape.parts else "").startswith((".", "-"))
        head = (Wild("start", star=True),) if is_ending and not whole and "^" not in shape.captures else ()
        widened = shape._replace(parts=head + shape.parts + tail)
        shapes += [widened, *_without_leading_star(widened)]
    # Servers merge slashes, so a segment that is absent between two of them matches no request.
    return [shape for shape in shapes if not any("//" in str(part) for part in shape.parts)] or shapes


def _without_leading_star(shape: Shape) -> list[Shape]:
    """`(.*)/old` matches `/old` too. A pattern `*/old` would not, since it stands after the path's first slash."""
    match shape.parts:
        case (Wild(star=True, required=False) as star, str(text), *_) if text.startswith("/"):
            captures = {name: substituted(parts, {star: ()}) for name, parts in shape.captures.items()}
            return [Shape(shape.parts[1:], captures)]
    return []


def names_a_file(path: str) -> bool:
    return is_page(path) or extension(path) in FILE_EXTENSIONS | {"php", "asp", "aspx", "jsp", "shtml"}


def from_origin(shape: Shape) -> Shape:
    """Give a shape the slash that every path starts with. A leading wildcard captures that slash too."""
    first = shape.parts[0] if shape.parts else ""
    if isinstance(first, str):
        return shape if first.startswith("/") else sequence([literal("/"), [shape]])[0]
    captures = {name: ("/", *parts) if parts[:1] == (first,) else parts for name, parts in shape.captures.items()}
    return Shape(("/", *shape.parts), captures)
