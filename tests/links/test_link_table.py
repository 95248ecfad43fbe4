"""Pages share the numbers of their links. Each number must still lead where that page's own link does."""

from urllib.parse import urljoin

from hypothesis import given, settings
from hypothesis import strategies as st

from postproc._links.link_table import LinkTable
from postproc._urls import Base

ROOT = "https://example.org/"
TEXTS = ["a.html", "../a.html#x", "sub/", "help.html", "/a.html#x", "#x", "?page=2", "https://other.example/a#x"]
TEXTS += ["https:#x", "HTTPS:?page=2"]
pages = st.tuples(
    st.sampled_from(["index.html", "a.html", "guide/", "guide/a.html", "guide/b.html", "guide/sub/c.html"]),
    st.sampled_from([None, None, None, "/elsewhere/", "../", "?view=print", "https://other.example/"]),
    st.dictionaries(st.sampled_from(["anchor", "file", "element"]), st.lists(st.sampled_from(TEXTS), max_size=6)),
)


def expected_target(path, base_href, kind, text):
    start = ROOT + path
    if base_href is not None and not (kind == "element" and text.startswith("#")):
        start = urljoin(start, base_href)
    address = urljoin(start, text).replace(ROOT, "/")
    return address.partition("#")[0] if kind == "file" else address


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(pages, min_size=2, max_size=8))
def test_each_link_leads_where_it_does_on_its_own_page(batch):
    table = LinkTable(Base.parse(ROOT))
    numbers, expected = [], []
    for path, base_href, by_kind in batch:
        table.enter(path, base_href)
        for kind, texts in by_kind.items():
            numbers += table.numbers(kind, texts)
            expected += [(f"{kind} {text}", expected_target(path, base_href, kind, text)) for text in texts]
    texts, targets = (column.split("\0") for column in table.finish())
    assert [(texts[number], targets[number]) for number in numbers] == expected
