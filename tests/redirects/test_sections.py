"""A moved page keeps its 301 where its section rules can stand in its target."""

import json
import random
from html.parser import HTMLParser
from urllib.parse import quote, unquote, urldefrag, urljoin

import pytest
from support import codes, page, rules
from support.hosting import HOST_FILES, deployed, head, resolver

from postproc._site.script_policy import SCRIPT_HASH
from postproc._urls import Url

MOVED = {"old.html": "new.html", "old.html#a": "other.html#part"}


def apply(project, listed, files=None, host="nginx"):
    files = {"index.html": page(), "new.html": page("part"), "other.html": page("part"), **(files or {})}
    report = project.site(files, rules(listed, head(host))).report("apply", "site")
    assert report["status"] == 0, report
    return report


def with_policy(policy):
    return page("part").replace("<title>", f'<meta http-equiv="Content-Security-Policy" content="{policy}"><title>')


def hops(project, url):
    return [(hop["to"], hop["status"]) for hop in project.report("trace", "site", url)["trace"]["hops"]]


@pytest.mark.parametrize("host", HOST_FILES)
def test_the_rule_stands_in_the_target_until_it_is_removed(project, host):
    assert codes(apply(project, MOVED, host=host)) == []
    assert "old" in project.read(HOST_FILES[host])
    assert "data-sections" in project.read("site/new.html")
    (first, status), *_, last = hops(project, "old.html#a")
    assert (first.replace(".html", ""), status, last[0].replace(".html", "")) == ("new#a", 301, "other#part")
    assert project.report("apply", "site")["changes"] == []
    project.write({"redirects.toml": rules({"old.html": "new.html"}, head(host))}).run("apply", "site")
    assert project.read("site/new.html") == page("part")


@pytest.mark.parametrize(
    ("listed", "files", "reason"),
    [
        ({}, {"new.html": page("a")}, "#a means something else in new.html"),
        ({"old.html#top": "other.html"}, {}, "#top means something else"),
        ({"old.html#/route": "other.html"}, {}, "#/route means something else"),
        ({"new.html#a": "index.html"}, {}, "#a means something else"),
        ({"b.html": "new.html", "b.html#a": "index.html"}, {}, "sends #a elsewhere"),
        ({"old.html": "https://example.org/"}, {}, "is external"),
        ({"old.html": "new.html#part"}, {}, "has a fragment"),
        ({"old.html": "new.html?lang=en"}, {}, "the query of its target"),
        ({"old.html": "manual.pdf"}, {"manual.pdf": "%PDF"}, "is not a page"),
        ({}, {"new.html": with_policy("default-src 'self'")}, "Content-Security-Policy"),
        ({}, {"new.html": with_policy("script-src 'unsafe-inline' 'nonce-x'")}, "Content-Security-Policy"),
    ],
)
def test_a_page_stays_in_charge_where_the_target_cannot_do_it(project, listed, files, reason):
    notes = apply(project, MOVED | listed, files)["notes"]
    assert any("old.html" in note and reason in note for note in notes), notes
    assert "old" not in project.contents().get(HOST_FILES["nginx"], b"").decode()
    assert "other.html" not in project.read("site/new.html")
    assert hops(project, "old.html#a") == [("other.html#part", None)]


@pytest.mark.parametrize(
    "policy", ["img-src 'self'", f"script-src '{SCRIPT_HASH}'", "default-src 'none'; script-src 'unsafe-inline'"]
)
def test_a_policy_that_allows_the_script_is_no_obstacle(project, policy):
    apply(project, MOVED, {"new.html": with_policy(policy)})
    assert hops(project, "old.html#a") == [("new.html#a", 301), ("other.html#part", None)]


def test_a_rule_that_only_says_what_the_browser_does_needs_no_snippet(project):
    apply(project, {"old.html": "new.html", "old.html#part": "new.html#part"})
    assert hops(project, "old.html#part") == [("new.html#part", 301)]
    assert project.read("site/new.html") == page("part")


def test_a_target_behind_a_symbolic_link_gets_no_snippet(project):
    project.site({"v2/new.html": page()})
    (project.root / "site/latest.html").symlink_to("v2/new.html")
    apply(project, MOVED | {"old.html": "latest.html"})
    assert project.read("site/v2/new.html") == page()
    assert hops(project, "old.html#a") == [("other.html#part", None)]


def test_a_page_that_the_host_cannot_redirect_leaves_its_target_alone(project):
    report = apply(project, {"a b.html": "new.html", "a b.html#a": "other.html"}, host="gitlab-pages")
    assert codes(report) == ["page-fallback"]
    assert project.read("site/new.html") == page("part")


@pytest.mark.parametrize("host", ["nginx", "apache", "netlify"])
def test_a_page_that_a_wildcard_moves_keeps_its_301(project, host):
    apply(project, {"blog/*": "new.html", "blog/x.html#a": "other.html#part"}, host=host)
    assert hops(project, "blog/x.html#a") == [("new.html#a", 301), ("other.html#part", None)]
    with deployed(project, host) as server:
        assert server.get("/blog/x.html")[:2] == server.get("/blog/y.html")[:2] == (301, "/new.html")


@pytest.mark.parametrize("host", ["nginx", "apache", "caddy", "cloudflare", "vercel", "firebase"])
def test_no_wildcard_hides_the_page_that_a_section_needs(project, host):
    listed = {"blog/*": "new.html", "blog/x.html#part": "other.html"}
    project.site({"new.html": page("part"), "other.html": page()}, rules(listed, head(host)))
    assert codes(project.report("apply", "site")) == ["host-limit"]
    project.write({"old.txt": "/blog/x.html\n", "redirects.toml": rules(listed, head(host, 'previous = "old.txt"'))})
    assert codes(project.report("apply", "site")) == []
    assert hops(project, "blog/x.html#part")[0] in [("other.html", None), ("blog/x#part", None)]


def test_verify_misses_the_snippet_in_the_target(project):
    apply(project, MOVED)
    with deployed(project, "nginx") as server:
        assert codes(project.report("verify", "site", "--url", f"http://127.0.0.1:{server.port}/")) == []
    project.site({"new.html": page("part")})
    with deployed(project, "nginx") as server:
        report = project.report("verify", "site", "--url", f"http://127.0.0.1:{server.port}/")
    assert [(finding["code"], finding["url"]) for finding in report["findings"]] == [("not-deployed", "old.html#a")]


def test_another_pages_rule_for_the_same_name_hides_no_loss(project):
    project.write({f"before/{name}.html": page(body=f"<h1>{name}</h1><h2 id=a>A</h2>") for name in ("old", "b", "new")})
    links = '<a href="old.html#a">fine</a><a href="new.html#a">fine</a><a href="b.html#a">lost</a>'
    apply(project, MOVED | {"b.html": "new.html"}, {"index.html": page(body=links)})
    assert hops(project, "b.html#a") == [("new.html#a", 301), ("other.html#part", None)]
    lost = project.report("diff", "before", "site")["findings"]
    assert sorted(finding["url"] for finding in lost) == ["b.html#a", "new.html#a"]
    found = {finding["url"]: finding["code"] for finding in project.report("check", "site")["findings"]}
    assert found == dict.fromkeys(["old.html#a", "new.html#a"], "link-through-redirect") | {
        "b.html#a": "broken-fragment"
    }
    project.write({"docs/index.md": "[fine](old.html#a) [lost](b.html#a)\n"}).run("fix", "site", "--sources", "docs")
    assert project.read("docs/index.md").count("other.html#part") == 1


NAMES = ["a", "b", "größe", 'x "y" </script>', "50%"]


class RandomSite:
    """Rules among a few pages in one folder, and what they mean. A place is a page and an anchor's name."""

    def __init__(self, seed):
        draw = random.Random(seed)
        self.anchors = {f"s{seed}/{name}.html": draw.sample(NAMES, draw.randint(0, 2)) for name in ("n", "d/n", "m")}
        real = list(self.anchors)
        self.old = [f"s{seed}/{name}.html" for name in ("o", "d/o", "p", "q")]
        self.rules = {}
        # A rule leads only to pages that come later, so there is no loop.
        for number, old in enumerate(self.old):
            target = draw.choice(self.old[number + 1 :] + real[:2])
            has_fragment = self.anchors.get(target) and draw.random() < 0.15
            self.rules[old, ""] = (target, self.anchors[target][0] if has_fragment else "")
        for source in (*self.old, *real[:2]):
            for name in draw.sample(NAMES, draw.choice([0, 0, 1, 1, 2])):
                if name not in self.anchors.get(source, ()):
                    target = draw.choice(real)
                    self.rules[source, name] = (target, draw.choice(["", *self.anchors[target]]))

    def follow(self, file, name):
        """The last place, and whether a section rule led there."""
        by_section = False
        while rule := self.rules.get((file, name)) or self.rules.get((file, "")):
            is_section = bool(name) and (file, name) in self.rules
            file, name = rule[0], rule[1] or ("" if is_section else name)
            by_section |= is_section
        return (file, name), by_section

    def wishes(self, old):
        """The names whose visitors would not arrive by a 301 alone, with their places."""
        (target, fragment), _ = self.follow(old, "")
        ends = {name: self.follow(old, name)[0] for name in NAMES}
        return {name: end for name, end in ends.items() if end != self.follow(target, fragment or name)[0]}

    def fits(self, old):
        (target, _), _ = self.follow(old, "")
        return not any(name in self.anchors[target] or (target, name) in self.rules for name in self.wishes(old))

    def keeps_301(self, old):
        """None where either answer is right."""
        end, _ = self.follow(old, "")
        if end[1]:
            return False if self.wishes(old) else None
        rivals = [self.wishes(other) for other in self.old if self.follow(other, "")[0] == end and self.fits(other)]
        agreed = all(rival.get(name, to) == to for rival in rivals for name, to in self.wishes(old).items())
        return self.fits(old) and agreed


class Script(HTMLParser):
    """The attributes of a page's one script."""

    def __init__(self, text):
        super().__init__()
        self.values = {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        if tag == "script":
            assert not self.values
            self.values = dict(attrs)


def browse(server, address):
    """The place at which a browser ends."""
    for _ in range(6):
        path, fragment = urldefrag(address)
        answer = server.get(path)
        script = Script(answer.body).values
        sections = dict(json.loads(script.get("data-sections", "[]")))
        if to := sections.get(fragment) or sections.get(unquote(fragment)):
            address = urljoin(path, to)
        elif to := answer.location or script.get("data-to"):
            address = urljoin(path, to if "#" in to else f"{to}#{fragment}")
        else:
            assert answer.status == 200, address
            return path[1:], unquote(fragment)
    raise AssertionError(f"a loop at {address}")


def spelt(file, name):
    return f"{file}#{quote(name, safe='')}" if name else file


def test_random_lists_on_a_real_server(project):
    sites = [RandomSite(seed) for seed in range(40)]
    files = {
        file: page(*(name.replace('"', "&quot;") for name in names)).replace("</script></h2>", "</h2>")
        for site in sites
        for file, names in site.anchors.items()
    }
    listed = {spelt(*source): spelt(*target) for site in sites for source, target in site.rules.items()}
    apply(project, listed, files)
    assert project.report("apply", "site")["changes"] == []
    predicted, statuses = resolver(), set()
    with deployed(project, "nginx") as server:
        for site in sites:
            for old in site.old:
                if (keeps_301 := site.keeps_301(old)) is not None:
                    assert server.get(f"/{old}").status == (301 if keeps_301 else 200), (old, site.rules)
                    statuses.add((keeps_301, bool(site.wishes(old))))
            for file in (*site.old, *site.anchors):
                for name in ("", *NAMES):
                    end = browse(server, "/" + spelt(file, name))
                    landing = predicted.follow(Url(file, fragment=quote(name, safe="")))
                    assert (landing.file, unquote(landing.url.fragment)) == end, (file, name, site.rules)
                    (meant_file, meant_name), by_section = site.follow(file, name)
                    # Only a name that led to no anchor may be caught by another page's rule.
                    if by_section or meant_name in ("", *site.anchors[meant_file]):
                        assert end == (meant_file, meant_name), (file, name, site.rules)
    assert statuses == {(True, True), (True, False), (False, True)}
    project.write({"redirects.toml": head("nginx")}).run("apply", "site")
    assert {file: project.read(f"site/{file}") for file in files} == files


@pytest.mark.parametrize("host", ["plain", "nginx"])
def test_a_page_whose_policy_blocks_the_script_cannot_redirect_its_sections(project, host):
    files = {"index.html": with_policy("script-src 'self'"), "other.html": page("part")}
    project.site(files, rules({"index.html#a": "other.html#part"}, head(host)))
    before = project.contents()
    for command in ("check", "apply"):
        report = project.report(command, "site")
        assert (report["status"], codes(report)) == (1, ["host-limit"])
        assert SCRIPT_HASH in report["findings"][0]["message"]
    assert project.contents() == before


@pytest.mark.parametrize(
    "markup",
    [
        with_policy(f"script-src '{SCRIPT_HASH}'"),
        # Browsers ignore a policy outside the head.
        page(body='<p>Text<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">'),
    ],
)
def test_a_page_whose_policy_lets_the_script_run_redirects_its_sections(project, markup):
    assert codes(apply(project, {"index.html#a": "other.html#part"}, {"index.html": markup})) == []
    assert "data-sections" in project.read("site/index.html")
