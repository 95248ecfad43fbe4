"""Which links `check` finds dead."""

import json

import pytest
from support import CASES, codes, page, rules, stub

BASE = ("--base-url", "https://example.org/docs/")


def dead(report):
    errors = (finding for finding in report["findings"] if finding["severity"] == "error")
    return [place for finding in errors for place in finding["locations"]]


@pytest.mark.parametrize("case", json.loads((CASES / "links.json").read_bytes()), ids=lambda case: case["name"])
def test_case(project, case):
    before = project.site(case["files"]).contents()
    report = project.report("check", "site", *(["--base-url", case["base_url"]] if case["base_url"] else []))
    found = {(place["file"].removeprefix("site/"), "".join(place["text"].split())) for place in dead(report)}
    assert found == {(link["page"], "".join(link["url"].split())) for link in case["broken"]}
    assert report["status"] == bool(found)
    assert project.contents() == before


@pytest.mark.parametrize(
    "markup",
    [
        '<map><area href="gone"></map>',
        '<img srcset="ok.png 1x,gone 2x">',
        '<link rel="preload" as="image" imagesrcset="gone 2x">',
        '<video poster="gone"></video>',
        '<video><track src="gone"></video>',
        '<object data="gone"></object>',
        '<input type="image" src="gone">',
        '<form action="gone"></form>',
        '<form><button formaction="gone">x</button></form>',
        '<form method="post"><input type="submit" formmethod="GET" formaction="gone"></form>',
        '<script type="module" src="gone"></script>',
        '<svg><image xlink:href="gone"/></svg>',
        '<svg><a xlink:href="gone"><text>x</text></a></svg>',
        '<noscript><img src="gone"></noscript>',
        '<div><template shadowrootmode="open"><a href="gone">x</a></template></div>',
        '<meta http-equiv="Refresh" content="5;URL=\'gone\'">',
        '<meta property="og:image" content="gone">',
        '<p style="background: URL( gone )">',
        "<style>@import 'gone' screen;</style>",
        "<style>@media print { p { background: image-set('ok.png' 1x, 'gone' 2x) } }</style>",
        '<table><tr><td background="gone">x</table>',
        '<svg><path fill="url(gone)"/></svg>',
        '<svg mask="url(gone)"></svg>',
        '<svg><path marker-end="url(gone)"/></svg>',
        '<svg><rect cursor="url(gone), auto"/></svg>',
        '<svg><svg><image href="gone"/></svg></svg>',
        '<svg><base href="d/"/></svg><img src="gone"><img src="ok.png">',
        "<A\nHREF = gone>x</A>",
    ],
)
def test_a_reference_is_found_at_its_column(project, markup):
    (place,) = dead(project.site({"index.html": f"<p>\r\n日本𝒳{markup}", "ok.png": ""}).report("check", "site"))
    line = f"<p>\n日本𝒳{markup}".split("\n")[place["line"] - 1]
    assert (place["text"], line[place["column"] - 1 :][:4]) == ("gone", "gone")


@pytest.mark.parametrize(
    "markup",
    [
        '<form method="post" action="gone"><button formaction="gone">x</button></form>',
        '<form><button type="reset" formaction="gone"></button><input formaction="gone"></form>',
        '<form><button form="f" formaction="gone"></button></form><form id="f" method="post"></form>',
        '<link rel="preconnect" href="/gone">',
        '<script type="application/json" src="gone"></script>',
        '<input src="gone"><div href="gone"></div><img src="">',
        '<a href="#/route">x</a><a href="#!route">x</a><a href="#:~:text=word">x</a><a href="#TOP">x</a>',
        '<img src="ok.svg#only-dark"><a href="ok.svg#svgView(viewBox(0,0,1,1))">x</a>',
        "<style>/* url(gone) */ p::after { content: 'url(gone)' } @namespace svg url(gone);</style>",
        '<style type="text/less">@import "gone";</style><style>p { behavior: url(gone) }</style>',
        '<picture><source src="gone"></picture><link rel="schema.DC" href="gone"><p background="gone">',
        '<template id="t"><a href="gone">x</a></template><a href="#t">x</a>',
        '<p id="a"><meta http-equiv="refresh" content="0; url=index.html#a"><a href="index.html">x</a>',
        '<a href="http://[bad">x</a><a href="tel:1">x</a>',
    ],
)
def test_what_a_browser_does_not_fetch_is_no_fault(project, markup):
    assert codes(project.site({"index.html": markup, "ok.svg": "<svg/>"}).report("check", "site")) == []


def test_a_stylesheets_links_start_at_the_stylesheet(project):
    css = "a { background: url(a.png) }\nb { background: url('b.png') }"
    (place,) = dead(
        project.site({"index.html": "", "b.png": "", "s/a.png": "", "s/x.css": css}).report("check", "site")
    )
    assert (place["file"], place["line"], place["column"]) == ("site/s/x.css", 2, 22)


def test_the_sitemap_is_checked_when_the_sites_address_is_known(project):
    urls = "".join(f"\n<url><loc>https://example.org/docs/{path}</loc></url>" for path in ("", "gone.html?a&amp;b"))
    project.site({"index.html": "", "sitemap.xml": f"<urlset>{urls}</urlset>", "sitemap-notes.xml": "<notes/>"})
    assert codes(project.report("check", "site")) == []
    (place,) = dead(project.report("check", "site", *BASE))
    assert (place["file"], place["line"], place["column"]) == ("site/sitemap.xml", 3, 11)


def test_leaving_the_sub_path_is_a_warning_unless_the_link_is_written_in_full(project):
    links = '<a href="/blog/">x</a><a href="https://example.org/shop/">x</a><a href="/docs/">x</a>'
    (finding,) = project.site({"index.html": links}).report("check", "site", *BASE)["findings"]
    assert (finding["code"], finding["severity"], finding["locations"][0]["text"]) == (
        "outside-site",
        "warning",
        "/blog/",
    )


@pytest.mark.parametrize(
    ("href", "code", "url"),
    [
        ("old.html", "link-through-redirect", "new.html"),
        ("old.html#part", "link-through-redirect", "new.html"),
        ("new.html#moved", "link-through-redirect", "other.html"),
        ("keeps.html#part", "link-through-redirect", "new.html"),
        ("drops.html", "link-through-redirect", "new.html"),
        ("drops.html#part", "broken-fragment", "new.html#part"),
        ("old.html#prat", "broken-fragment", "new.html#part"),
    ],
)
def test_links_through_redirects_read_the_same_before_and_after_apply(project, href, code, url):
    files = {"index.html": f'<a href="{href}">x</a>', "new.html": page("part"), "other.html": page()}
    files |= {
        "drops.html": stub("new.html"),
        "keeps.html": stub("new.html", "<script>location.replace('new.html' + location.hash)</script>"),
    }
    project.site(files, rules({"old.html": "new.html", "new.html#moved": "other.html"}))
    before = project.report("check", "site")
    assert [(finding["code"], finding["suggestion"]["to"]) for finding in before["findings"]] == [(code, url)]
    assert project.run("apply", "site").status == 0
    assert project.report("check", "site") == before


def test_a_redirect_page_answers_for_its_dead_target(project):
    report = project.site({"index.html": '<a href="moved.html">x</a>', "moved.html": stub("gone.html")}).report(
        "check", "site"
    )
    assert [place["file"] for place in dead(report)] == ["site/moved.html"]


def test_a_loop_of_redirect_pages_is_one_finding(project):
    project.site({"index.html": '<a href="a.html">x</a>', "a.html": stub("b.html"), "b.html": stub("a.html")})
    assert codes(project.report("check", "site")) == ["redirect-loop"]


def test_the_same_markup_is_judged_from_each_page(project):
    markup = '<link rel="stylesheet" href="s.css"><meta http-equiv="refresh" content="9; url=#a"><a href="#a">x</a>'
    files = {"a.html": page("a", body=markup), "b.html": markup, "d/a.html": page("a", body=markup), "s.css": ""}
    files["c.html"] = '<base href="d/">' + page("a", body=markup)
    found = {
        finding["url"]: len(finding["locations"]) for finding in project.site(files).report("check", "site")["findings"]
    }
    assert found == {"b.html#a": 2, "d/s.css": 2, "d/": 2}


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("var to = 'new.html'; window.location.replace(to + location.hash)", ["link-through-redirect"]),
        ("location = 'new\\u002ehtml'", ["link-through-redirect"]),
        ("track(location.href)", []),
        ("if (phone) location.href = 'mobile.html'", []),
    ],
)
def test_a_refresh_for_readers_without_scripts_redirects_only_with_a_script_to_match(project, script, found):
    body = f"<noscript>{stub('new.html')}</noscript><script>{script}</script>"
    project.site({"index.html": '<a href="app.html">x</a>', "app.html": body, "new.html": page()})
    assert codes(project.report("check", "site")) == found


@pytest.mark.parametrize(
    ("now", "code", "message"),
    [
        (None, "broken-link", "v1/a.html#x redirects to v1/new.html, which is not in the site"),
        (page(), "broken-fragment", "v1/new.html has no anchor #part"),
    ],
)
def test_a_section_that_another_run_moved_is_judged_at_the_link(project, now, code, message):
    files = {"index.html": '<a href="v1/a.html#x">x</a>', "v1/a.html": page(), "v1/new.html": page("part")}
    project.site(files).write({"v1.toml": rules({"a.html#x": "new.html#part"})})
    project.run("apply", "site/v1", "--config", "v1.toml")
    (project.root / "site/v1/new.html").unlink()
    (finding,) = project.site({"v1/new.html": now} if now else {}).report("check", "site")["findings"]
    assert (finding["code"], finding["message"], finding["locations"][0]["file"]) == (code, message, "site/index.html")
