"""The one script of redirect pages and snippets, and the marks that go with it."""

import json
from collections.abc import Mapping
from html import escape

from postproc._site.page import MARK_VERSION

# Sites allow this text by its hash, so any change to it breaks their Content-Security-Policy.
# It reads everything from attributes, which leaves all escaping to HTML.
SCRIPT = (
    "(function(){"
    'var d=document.currentScript.dataset,s=new Map(JSON.parse(d.sections||"[]")),l=location;'
    "function go(){"
    "var h=l.hash.slice(1),t=s.get(h);"
    "try{t=t||s.get(decodeURIComponent(h))}catch(e){}"
    "if(!t&&!d.to)return;"
    "var u=new URL(t||d.to,l.href);"
    "if(!u.search)u.search=l.search;"
    "if(!t&&!u.hash)u.hash=l.hash;"
    "l.replace(u.href)}"
    'go();addEventListener("hashchange",go)'
    "})()"
)


def _attributes(**values: str | None) -> str:
    return "".join(f' data-{name}="{escape(value)}"' for name, value in values.items() if value is not None)


def page_mark(root: str, to: str | None, text_digest: str | None = None) -> str:
    return f'<meta name="postproc" content="{MARK_VERSION}"{_attributes(root=root, to=to, text=text_digest)}>'


def script_element(root: str, to: str | None, sections: Mapping[str, str]) -> str:
    """Always ASCII, so it means the same in a page of any encoding."""
    listed = json.dumps(list(sections.items()), separators=(",", ":")) if sections else None
    return f"<script{_attributes(postproc=MARK_VERSION, root=root, to=to, sections=listed)}>{SCRIPT}</script>"
