import pytest
from support import codes, page, rules, stub


@pytest.fixture(autouse=True)
def site(project):
    listed = {"a": "b.html", "b.html#x": "new.html#part", "b.html": "theirs.html", "round.html": "round.html"}
    listed["away.html"] = "https://example.com/"
    project.site({"new.html": page("part"), "theirs.html": stub("new.html")}, rules(listed))


def test_each_hop_is_shown_with_its_cause(project):
    assert project.run("trace", "site", "/a?q=1").out == (
        "a?q=1\n"
        "  -> a/?q=1  (by the host)\n"
        "  -> b.html?q=1  (301 by the rule at redirects.toml:2:8)\n"
        "  -> theirs.html?q=1  (301 by the rule at redirects.toml:4:13)\n"
        "  -> new.html?q=1  (by site/theirs.html:1:81)\n"
        "note: the host plain sends no status: a page does the redirecting\n"
        "note: no rule takes effect yet: apply refuses the config for 1 error; run check\n"
        "ok: serves site/new.html\n"
    )


@pytest.mark.parametrize(
    ("url", "end", "faults"),
    [
        ("a#x", "new.html#part", []),
        ("https://example.org/docs/new.html", "new.html", []),
        ("b.html#part", "new.html#part", []),
        ("theirs.html#part", "new.html#part", ["broken-fragment"]),
        ("theirs.html#top", "new.html#top", []),
        ("away.html", "https://example.com/", []),
        ("nw.html", "nw.html", ["broken-link"]),
        ("new.html#nope", "new.html#nope", ["broken-fragment"]),
        ("round.html", "round.html", ["redirect-loop"]),
    ],
)
def test_where_it_ends(project, url, end, faults):
    report = project.report("trace", "site", url, "--base-url", "https://example.org/docs/")
    assert (report["trace"]["url"], codes(report), report["status"]) == (end, faults, len(faults))


def test_a_page_that_its_section_rules_need_gets_no_status_from_the_host(project):
    listed = {"old.html": "new.html", "old.html#a": "new.html#b", "plain.html": "new.html"}
    project.site({"new.html": page("a", "b")}, rules(listed, '[site]\nhost = "netlify"\n'))
    assert project.report("trace", "site", "old.html#a")["trace"]["hops"][0]["status"] is None
    notes = [project.report("trace", "site", url)["notes"] for url in ("old.html", "plain.html")]
    assert notes == [["Netlify sends no status for this URL: a page does the redirecting"], []]
    assert "no status for old.html" in project.report("apply", "site")["notes"][0]
