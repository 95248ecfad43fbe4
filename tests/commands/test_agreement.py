"""On random sites, `check`, `trace`, `diff` and `import` agree on whether and where each visitor arrives."""

import json
import os
import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from support import page, rules, stub
from support.releases import article, prose

import postproc
from postproc._commands.trace import trace

# Rare sites: in 40 a redirect page drops another's fragment, in 68 a rule leads to a section that only resembles the
# lost one, and in 188 the listed rules loop by themselves.
SEEDS = sorted({*range(int(os.environ.get("POSTPROC_SEEDS", "14"))), 40, 68, 188})
ANCHORS = ("p", "q")
KEEPS_FRAGMENT = '<script>location.replace("{}" + location.hash)</script>'


def _lines(form):
    return lambda pairs: "".join(form.format(old, new) for old, new in pairs.items())


def _json(**fields):
    return lambda pairs: json.dumps(
        {"redirects": [{"source": f"/{old}", "destination": f"/{new}", **fields} for old, new in pairs.items()]}
    )


# The file for hand-written rules on each host, and how they are written.
HOSTS = {
    "plain": ("site/_redirects", _lines("/{} /{} 301\n")),
    "netlify": ("site/_redirects", _lines("/{} /{} 301\n")),
    "cloudflare": ("site/_redirects", _lines("/{} /{} 301\n")),
    "gitlab-pages": ("site/_redirects", _lines("/{} /{} 301\n")),
    "apache": ("site/.htaccess", _lines("Redirect 301 /{} /{}\n")),
    "vercel": ("vercel.json", _json(statusCode=301)),
    "github-pages": (None, None),
}


class RandomSite(NamedTuple):
    host: str
    paths: list
    files: dict
    stubs: dict
    listed: dict
    by_hand: dict

    def __repr__(self):
        anchors = {path: re.findall('id="(.)"', self.files.get(file_of(path), "")) for path in self.paths}
        keeping = [path for path in self.stubs if "location.hash" in self.files[file_of(path)]]
        return f"{self.host} {anchors} stubs={self.stubs} {keeping=} listed={self.listed} by_hand={self.by_hand}"

    @property
    def urls(self):
        return [path + suffix for path in self.paths for suffix in ("", *(f"#{name}" for name in ANCHORS))]

    @property
    def settings(self):
        return f'[site]\nhost = "{self.host}"\n'


def file_of(path):
    return path + "index.html" if path.endswith("/") else path


def content(path, anchors):
    return article(path, sections={name: (f"{path} {name}", f"About {name}") for name in anchors})


def random_site(seed):
    rng = random.Random(seed)
    host = list(HOSTS)[seed % len(HOSTS)]
    paths = [name + rng.choice((".html", "/")) for name in "abcdef"]
    site = RandomSite(host, paths, {}, {}, {}, {})

    def target(path):
        # Mostly forwards, so that most sites have chains and only some have loops.
        later = paths[paths.index(path) + 1 :]
        to = rng.choice(later if later and rng.random() < 0.92 else [other for other in paths if other != path])
        return to + rng.choice(("", "", "", "#p", "#q"))

    for path in paths:
        kinds = ["page", "stub", "stub", "rule", "rule", "hand", "hand", "gone"]
        kind = "page" if path in paths[-2:] else rng.choice(kinds)
        anchors = [name for name in ANCHORS if kind == "page" and rng.random() < 0.75]
        if kind == "page":
            site.files[file_of(path)] = content(path, anchors)
        elif kind == "stub":
            to = site.stubs[path] = target(path)
            site.files[file_of(path)] = stub(f"/{to}", rng.choice(("", KEEPS_FRAGMENT.format(f"/{to}"))))
        elif kind == "rule":
            site.listed[path] = target(path)
        elif kind == "hand" and HOSTS[host][0]:
            site.by_hand[path] = target(path)
        for name in ANCHORS:
            if kind in ("page", "rule") and name not in anchors and rng.random() < 0.3:
                site.listed[f"{path}#{name}"] = target(path)
    return site


def build(project, site):
    """The home page links to each URL, one on each line from the second on."""
    links = "".join(f'\n<a href="/{url}">link</a>' for url in site.urls)
    project.site(site.files | {"index.html": page(body=links)}, rules(site.listed, site.settings))
    file, write = HOSTS[site.host]
    if site.by_hand:
        project.write({file: write(site.by_hand)})


def traces(site):
    return {url: trace("site", url) for url in site.urls}


def end_of(way):
    """Where the visitor arrives: a file and a fragment, or None."""
    return (way.file, way.end.partition("#")[2]) if way.report.ok else None


def ends(site):
    return {url: end_of(way) for url, way in traces(site).items()}


def is_charged(way, findings):
    """Whether a finding blames a redirect on this way, or one further along a chain that was joined into one hop."""
    blamed = {(Path(at.file), at.line) for finding in findings for at in finding.locations}
    on_the_way = {(Path(step.place.file), step.place.line) for step in way.steps if step.place}
    dead_targets = {finding.url for finding in findings if finding.code in ("missing-target", "missing-fragment")}
    return bool(blamed & on_the_way) or not dead_targets.isdisjoint((way.end, way.end.partition("#")[0]))


def advised(url, finding):
    """One finding stands for all links to a moved page, and each of them keeps its own fragment."""
    to = finding.suggestion.to
    return to if "#" in finding.url + to else to + "".join(url.partition("#")[1:])


@pytest.mark.parametrize("seed", SEEDS)
def test_check_agrees_with_trace(project, seed):
    site = random_site(seed)
    build(project, site)
    findings = postproc.check("site").findings
    faults = [finding for finding in findings if finding.code != "link-through-redirect"]
    blamed = {(Path(at.file), at.line) for fault in faults for at in fault.locations}
    advice = {
        at.line: finding
        for finding in findings
        for at in finding.locations
        if finding.code == "link-through-redirect" and Path(at.file) == Path("site/index.html")
    }
    for line, (url, way) in enumerate(traces(site).items(), start=2):
        link = Path("site/index.html"), line
        if way.report.ok:
            assert link not in blamed, f"{url} on {site}"
            assert (line in advice) == any(step.how != "host" for step in way.steps), f"{url} on {site}"
            if line in advice:
                assert end_of(trace("site", advised(url, advice[line]))) == end_of(way), f"{url} on {site}"
        else:
            # A fault is charged once: to the link, or to a redirect on its way.
            assert link in blamed or is_charged(way, faults), f"{url} on {site}"


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_agrees_with_trace(project, seed):
    site = random_site(seed)
    build(project, site)
    for number, path in enumerate(site.paths):
        file = file_of(path)
        project.write({f"old{number}/{file}": content(path, ANCHORS)})
        findings = postproc.diff(f"old{number}", "site").findings
        lost = {finding.url for finding in findings if finding.code in ("lost-url", "lost-fragment")}
        whole = trace("site", file)
        assert (file in lost) == (whole.file is None), f"{file} on {site}"
        # With one old page, the fragment says which anchor is meant. The path is that of the rule to be written.
        lost_anchors = {url.partition("#")[2] for url in lost}
        for name in ANCHORS if whole.file else ():
            way = trace("site", f"{file}#{name}")
            if not way.report.ok:
                assert name in lost_anchors or is_charged(way, findings), f"{file}#{name} on {site}"
            elif end_of(way) == (whole.file, name):
                assert name not in lost_anchors, f"{file}#{name} on {site}"
            elif end_of(way) == end_of(whole) and not any("#" in source for source in site.listed):
                # The visitor is sent to another section, as all visitors of that page are.
                assert name in lost_anchors, f"{file}#{name} on {site}"


@pytest.mark.parametrize("seed", SEEDS)
def test_imported_rules_lead_where_the_listed_ones_do(project, seed):
    site = random_site(seed)
    build(project, site)
    before, is_sound = ends(site), not project.report("apply", "site", "--dry-run")["status"]
    project.write({"redirects.toml": site.settings, "list.csv": "old,new\n" + _lines("/{},/{}\n")(site.listed)})
    project.run("import", "list.csv", "--write")
    if is_sound:
        assert ends(site) == before, site
    else:
        # A list is imported with no site at hand, so only the loops that it has by itself can be left out.
        project.write({"bare/index.html": page()})
        findings = project.report("apply", "bare", "--dry-run")["findings"]
        assert "redirect-loop" not in [finding["code"] for finding in findings], site


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("what", ["redirect pages", "hand-written rules"])
def test_import_sends_nobody_elsewhere(project, seed, what):
    site = random_site(seed)
    build(project, site)
    before, is_sound = ends(site), not project.report("apply", "site", "--dry-run")["status"]
    sets_fragment = {path for path in site.paths if any("#" in step.to for step in trace("site", path).steps)}
    project.run("import", HOSTS[site.host][0] if what == "hand-written rules" and site.by_hand else "site", "--write")
    after = ends(site)
    for url in filter(before.get, site.urls):
        path = url.partition("#")[0]
        if url != path and not before[url][1] and path in sets_fragment - site.listed.keys():
            # A chain that set a fragment and then used it up becomes one hop, which passes the visitor's own on.
            assert trace("site", url).file == before[url][0], f"{url} on {site}"
        else:
            assert after[url] == before[url], f"{url} on {site}"
    if is_sound and what == "redirect pages":
        assert not project.report("apply", "site", "--dry-run")["status"], site
        listed = project.read("redirects.toml")
        for path in site.stubs:
            assert (f'"{path}" =' in listed) == (before[path] is not None), f"{path} on {site}"


def test_diff_reports_an_anchor_that_a_redirect_page_drops(project):
    moved = content("a.html", ["p"])
    project.write({"old/a.html": moved, "site/b.html": moved, "site/a.html": stub("b.html")})
    [finding] = postproc.diff("old", "site", write=True, doubtful=True).findings
    assert (finding.code, finding.url, finding.suggestion) == ("lost-fragment", "a.html#p", None)
    assert "a.html drops the fragment" in finding.help
    assert not Path("redirects.toml").exists()


@pytest.mark.parametrize(
    ("redirect", "blamed"),
    [
        ({"site/a.html": stub("b.html#p")}, "the redirect page a.html"),
        ({"site/a.html": stub("b.html#p", KEEPS_FRAGMENT.format("b.html#p"))}, "the redirect page a.html"),
        ({"site/_redirects": "/a.html /b.html#p 301\n"}, "the hand-written rule for a.html"),
    ],
)
def test_diff_reports_the_other_anchors_of_a_page_that_is_sent_to_one_section(project, redirect, blamed):
    moved = content("a.html", ANCHORS)
    project.write({"old/a.html": moved, "site/b.html": moved, **redirect})
    [finding] = postproc.diff("old", "site", write=True).findings
    assert (finding.code, finding.url, finding.suggestion) == ("lost-fragment", "a.html#q", None)
    assert finding.help.startswith(f"{blamed} drops the fragment")
    assert not Path("redirects.toml").exists()


# Each way to redirect a.html to b.html, and the anchors whose visitors do not get to their section.
REDIRECTS = [
    ({"a.html": stub("b.html")}, {"p", "q"}),
    ({"a.html": stub("b.html", KEEPS_FRAGMENT.format("b.html"))}, set()),
    ({"_redirects": "/a.html /b.html 301\n"}, set()),
]


@pytest.mark.parametrize("release", ["old", "old.snapshot"])
@pytest.mark.parametrize(("before", "failed"), REDIRECTS)
@pytest.mark.parametrize(("after", "fail"), [*REDIRECTS, ({"a.html": stub("b.html#p")}, {"q"})])
def test_diff_reports_the_anchors_that_a_redirect_no_longer_passes_on(project, release, before, failed, after, fail):
    for folder, files in (("old", before), ("site", after)):
        project.write({f"{folder}/{name}": text for name, text in {"b.html": content("b", ANCHORS), **files}.items()})
    project.run("snapshot", "old", "--output", "old.snapshot")
    lost = {(finding.code, finding.url) for finding in postproc.diff(release, "site").findings}
    assert lost == {("lost-fragment", f"a.html#{name}") for name in fail - failed}


@pytest.mark.parametrize(("leads_to", "lost"), [("b.html", ["a.html#p"]), ("c.html", [])])
def test_diff_reports_a_section_rule_whose_fragment_a_redirect_page_now_drops(project, leads_to, lost):
    pages = {"b.html": content("b", []), "c.html": content("c", [])}
    project.site(pages, rules({"a.html": leads_to, "a.html#p": "c.html"}))
    project.run("snapshot", "site", "--output", "old.snapshot")
    project.site(pages | {"a.html": stub(leads_to)}, "")
    assert [finding.url for finding in postproc.diff("old.snapshot", "site").findings] == lost


def test_a_doubtful_match_does_not_settle_an_anchor_but_its_rule_does(project):
    project.write({"old/a.html": article("a", sections={"p": ("Old setup", prose("old"))})})
    project.site({"b.html": article("b", sections={"q": ("New setup", prose("new"))})}, rules({"a.html": "b.html#q"}))
    [finding] = postproc.diff("old", "site").findings
    assert (finding.url, finding.suggestion.to, finding.suggestion.confident) == ("a.html#p", "b.html#q", False)
    postproc.diff("old", "site", write=True, doubtful=True)
    postproc.diff("old", "site", write=True)
    assert not postproc.diff("old", "site").findings


def test_a_rule_that_repeats_a_redirect_page_keeps_the_section_rules_beyond_it(project):
    files = {"a.html": stub("b.html", KEEPS_FRAGMENT.format("b.html")), "c.html": content("c", []), "d.html": page()}
    listed = {"a.html": "b.html", "b.html": "c.html", "b.html#p": "d.html"}
    project.site(files, rules(listed, '[site]\nhost = "vercel"\n'))
    assert end_of(trace("site", "a.html#p")) == ("site/d.html", "")


def test_diff_names_the_loop_that_an_old_url_leads_into(project):
    project.write({"old/index.html": page(), "old/a.html": page()})
    project.site({"index.html": page()}, rules({"a.html": "b.html", "b.html": "a.html"}))
    (finding,) = postproc.diff("old", "site").findings
    assert (finding.code, [at.label for at in finding.related]) == ("lost-url", ["is part of a loop"] * 2)
