"""The scan takes `<a href>` in bulk. It must find the same links as the search that later looks for their places."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from postproc._site import html
from postproc._site.references import all_references, other_references

ATTRIBUTES = (
    *(f'{name}="{name}.png"' for name in ("href", "xlink:href", "src", "srcset", "data", "action", "background")),
    'type="image"',
    'formaction="sent.html"',
    'style="background: url(style.png)"',
    'fill="url(paint.svg#a)"',
    'property="og:image" content="social.png"',
)
tags = st.builds(
    lambda name, attributes: f"<{name} {' '.join(attributes)}>url(text.png)</{name}>",
    st.sampled_from(["a", "area", "img", "input", "link", "meta", "path", "script", "source", "style", "use"]),
    st.lists(st.sampled_from(ATTRIBUTES), max_size=5),
)
IN_SVG = ["<svg>", "<svg><svg>", "<svg><foreignObject>"]
surroundings = st.sampled_from(["", *IN_SVG, "<form>", "<picture>", "<template>", '<template shadowrootmode="open">'])


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(surroundings, surroundings, st.lists(tags, min_size=5, max_size=20))
def test_both_ways_find_the_same_urls(earlier_opening, opening, elements):
    by_markup = {}
    other_references(html.parse(earlier_opening + "".join(elements)), by_markup)
    document = html.parse(opening + "".join(elements))
    quick = Counter((reference.kind, reference.text) for reference in other_references(document, by_markup))
    quick.update(("anchor", href) for href in html.anchor_hrefs(document))
    assert quick == Counter((reference.kind, reference.text) for _, reference in all_references(document))
