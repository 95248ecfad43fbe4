"""URLs in style sheets, and their places."""

import pytest
from support import page


def test_a_huge_number_in_css(project):
    project.site({"index.html": page(body=f"<style>a{{b:{'9' * 4301};c:url(gone.png)}}</style>")})
    (finding,) = project.report("check", "site")["findings"]
    assert finding["url"] == "gone.png"


@pytest.mark.parametrize(
    "before",
    [
        "a{b:c}\nd{e:f}g{h:i}",
        'a{content:"}b{c:d}"}e{f:g}',
        'a{b:c}d[e="{"]{content:"}\\f101"}',
        'a{b:c}d{content:"\\""}e{content:"\\\\"}',
        'a{b:c}d{content:"unclosed\n}',
        "a{b:c}/* }d{e:f} */",
        "@media x{a{b:c}d{e:f}}",
        "a\\{{b:c}d{e:f}",
    ],
)
def test_plain_css_rules_hide_no_url_and_move_none(project, before):
    css = f'{before}x{{y:url(gone}}a{{b}}.png)}}z{{w:v}}\nq{{r:url("lost}}a{{b}}.png")}}'
    findings = project.site({"index.html": page(), "s.css": css}).report("check", "site")["findings"]
    places = [(at["text"], at["line"], at["column"]) for each in findings for at in each["locations"]]
    lines = css.split("\n")
    assert places == [("gone}a{b}.png", len(lines) - 1, lines[-2].index("gone") + 1), ("lost}a{b}.png", len(lines), 10)]
