"""Spell a URL so that it works when it is pasted in place of a link."""

from postproc._served.served_site import ServedSite
from postproc._site.references import WrittenLink
from postproc._urls import Url, encode, is_absolute, is_page, is_relative, relative_href


def from_root(served: ServedSite, target: Url) -> str:
    """The spelling that works on every page."""
    if target.external:
        return served.base.outside_address(target) + target.suffix
    return encode(served.base.path + target.path) + target.suffix


def in_place_of(served: ServedSite, file: str, link: WrittenLink, target: Url) -> str:
    """In the manner of `link`, as `file` holds it: in full, from the root, or relative."""
    text, base = link.text.strip(), served.base
    if target.external:
        return from_root(served, target)
    if is_absolute(text) and base.known:
        return base.origin + from_root(served, target)
    has_base = is_page(file) and served.site.page(file).base_href is not None
    if has_base or not (is_relative(text) or text[:1] in "#?"):
        return from_root(served, target)
    here = served.urls.address(file)
    reached = served.urls.serve(target.path, served.site.files)
    if text.startswith("#") and target.fragment and reached and reached.file == file:
        return target.suffix
    return relative_href(here, target)
