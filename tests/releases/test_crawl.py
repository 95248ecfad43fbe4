"""A live site as the old release, on servers that are slow, endless and failing."""

import json
import random
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from support import page, stub
from support.releases import STAYING, article, proposals, prose, sure
from support.remote import loopback_internet, to

from postproc import _limits
from postproc._releases.crawl import traps

RSS = b'<?xml version="1.0"?><rss version="2.0"><channel></channel></rss>'


@pytest.fixture
def internet(monkeypatch):
    with loopback_internet(monkeypatch) as internet:
        yield internet


def ok(text, content_type="text/html", **headers):
    return 200, {"Content-Type": content_type, **headers}, text.encode() if isinstance(text, str) else text


def linking(*hrefs, title="Home", head=""):
    return ok(head + article(title) + "".join(f'<a href="{href}">link</a> ' for href in hrefs))


def sitemap(*urls, root="urlset"):
    return ok(f"<{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>", "application/xml")


def crawl(project, server, path="/"):
    """Each recorded URL with the path that it redirects to, and the notes."""
    report = project.report("snapshot", server.url(path), "-o", "urls.snapshot")
    lines = map(json.loads, project.read("urls.snapshot").splitlines()[1:])
    urls = {line["url"].replace("\0", "?"): line.get("to", [None])[0] for line in lines}
    return urls, "\n".join(report["notes"])


def refusal(project, server):
    result = project.run("snapshot", server.url(), "-o", "urls.snapshot")
    assert result.status == 2
    assert not (project.root / "urls.snapshot").exists()
    return result.err


def test_an_old_redirect_guards_only_the_anchors_that_it_passed_on(project, internet):
    guide = article("Guide", sections={"setup": ("Setup", prose("setup"))})
    keeping = stub("guide.html", '<script>location.replace("guide.html" + location.hash)</script>')
    redirects = {"server.html": to("/guide.html", 301), "keeps.html": ok(keeping), "drops.html": ok(stub("guide.html"))}
    redirects["chain.html"] = to("/drops.html", 301)
    routes = {f"/{name}": answer for name, answer in redirects.items()}
    server = internet.serve(routes | {"/": linking("guide.html", *redirects), "/guide.html": ok(guide)})
    project.site({"index.html": article("Home"), "guide.html": guide} | dict.fromkeys(redirects, stub("guide.html")))
    lost = proposals(project.report("diff", server.url(), "site"), "lost-fragment")
    assert lost == {"server.html#setup": None, "keeps.html#setup": None}


def test_pages_are_found_by_links_sitemaps_and_redirects(project, internet):
    routes = {
        "/": linking("a/", "a", "was", "stub.html", "away", "dead", "https://other.test/x", "logo.png", "v/vue.js"),
        "/a": to("/a/", 301),
        "/a/": ok(article("A") + '<form action="/send" method="post"></form><iframe src="../framed.html"></iframe>'),
        "/framed.html": ok(article("Framed")),
        "/v/vue.js": ok(article("Vue")),
        "/was": to("/a", 301),
        "/stub.html": ok(stub("a/")),
        "/away": to("https://other.test/there"),
        "/robots.txt": ok("Sitemap: https://public.test/maps/index.xml", "text/plain"),
        "/maps/index.xml": sitemap("https://public.test/maps/1.xml", root="sitemapindex"),
        "/maps/1.xml": sitemap("https://public.test/unlinked.html"),
        "/unlinked.html": ok(article("Unlinked")),
        "/objects.inv": ok(b"inventory", "application/octet-stream"),
    }
    server = internet.serve(routes)
    urls, notes = crawl(project, server)
    real = ("index.html", "a/index.html", "framed.html", "v/vue.js", "unlinked.html", "objects.inv")
    moved = {"was": "a/index.html", "stub.html": "a/index.html", "away": "https://other.test/there"}
    assert urls == dict.fromkeys(real) | moved
    assert "left out 1 URL that the old site links to but does not have, such as dead" in notes
    # Only the home page is asked for twice.
    assert len(server.asked()) == len(set(server.asked())) + 1
    assert {request.method for request in server.requests} == {"GET"}
    assert not {"GET /send", "GET /logo.png"} & set(server.asked())
    assert not internet.looked_up


@pytest.mark.parametrize("seed", range(5))
def test_a_random_site_is_recorded_whole_and_always_alike(project, internet, seed):
    chance = random.Random(seed)
    names = [chance.choice(["", "a/", "a/b/"]) + f"n{n}" + chance.choice([".html", "/", ".php"]) for n in range(40)]
    links = {name: chance.sample(names, chance.randrange(4)) for name in names} | {"": names[:3]}
    routes = {f"/{name}": linking(*(f"/{each}" for each in found), title=f"T {name}") for name, found in links.items()}
    reached = [""]
    for name in reached:
        reached += [each for each in links[name] if each not in reached]
    server = internet.serve(routes)
    assert crawl(project, server)[0].keys() == {re.sub("(^|/)$", r"\1index.html", name) for name in reached}
    first = project.read("urls.snapshot")
    crawl(project, server)
    assert project.read("urls.snapshot") == first


def test_only_the_sub_path_is_asked_for(project, internet):
    server = internet.serve({"/docs/": linking("a.html", "/blog/", "../docs-old/"), "/docs/a.html": ok(article("A"))})
    assert crawl(project, server, "/docs/")[0].keys() == {"index.html", "a.html"}
    assert [request.path for request in server.requests if not request.path.startswith("/docs/")] == ["/robots.txt"]


def test_a_preview_is_asked_for_the_links_that_name_production(project, internet):
    home = linking("https://www.public.test/a.html", head='<link rel="canonical" href="https://public.test/">')
    assert "a.html" in crawl(project, internet.serve({"/": home, "/a.html": ok(article("A"))}))[0]
    assert not internet.looked_up


def test_robots_txt_and_nofollow_are_obeyed_and_counted(project, internet):
    routes = {
        "/robots.txt": ok("User-agent: *\nDisallow: /private/\nDisallow: /*.pdf$\nAllow: /private/open", "text/plain"),
        "/": ok(page(body='<a href="private/a">a</a><a href="b.pdf">b</a><a href="private/open">c</a>'
                     '<a rel="ugc NOFOLLOW" href="d">d</a><a rel="nofollow" href="e">e</a><a href="e">e</a>')),
        "/private/open": linking("/f", head='<meta name="robots" content="noindex, nofollow">'),
        "/e": ok(page(body='<a href="g">g</a>'), **{"X-Robots-Tag": "nofollow"}),
    }  # fmt: skip
    server = internet.serve(routes)
    urls, notes = crawl(project, server)
    assert urls.keys() == {"index.html", "private/open", "e"}
    assert "2 URLs that robots.txt disallows" in notes
    assert "3 URLs that only nofollow links lead to" in notes
    assert not {"/private/a", "/b.pdf", "/d", "/f", "/g"} & {request.path for request in server.requests}


def test_a_query_counts_if_it_leads_to_another_page(project, internet):
    def wiki(asked):
        title = re.search(r"title=(\w+)", asked.path)
        # As many templates do, it names one canonical URL for all pages.
        return linking(title=title[1], head='<link rel="canonical" href="/">') if title else 400

    post = linking(title="Post", head='<link rel="canonical" href="/post/"><link rel="shortlink" href="/?p=7">')
    queries = ["?sort=name", "?utm_source=x", "?page_id=2", "?id=9", "w.php?title=Setup", "w.php?title=Setup&skin=b"]
    routes = {
        "/": linking("post/", "other/", *queries),
        "/?page_id=2": to("/post/"),
        "/?id=9": post,
        "/post/": post,
        "/other/": ok(article("Other"), Link='</wp-json/>; rel="https://api.w.org/", </?p=8>; rel=shortlink'),
        "/w.php": wiki,
    }
    pages = dict.fromkeys(["index.html", "post/index.html", "other/index.html", "w.php?title=Setup"])
    moved = dict.fromkeys(["?p=7", "?page_id=2", "?id=9"], "post/index.html") | {"?p=8": "other/index.html"}
    assert crawl(project, internet.serve(routes))[0] == pages | moved


def test_feeds_and_downloads_are_told_by_their_content_type(project, internet):
    def advertising(href):
        return f'<link rel="alternate" type="application/rss+xml" href="{href}">'

    routes = {
        "/": linking("a.pdf", "news.xml", "api/items", head=advertising("/feed/")),
        "/feed/": ok(RSS, "application/rss+xml"),
        "/news.xml": ok(RSS, "text/xml"),
        "/api/items": ok("[]", "application/json"),
        "/a.pdf": ok(b"%PDF report", "application/pdf"),
    }
    new = {"index.html": advertising("/index.xml") + article("Home"), "index.xml": RSS, "files/b.pdf": b"%PDF report"}
    project.site(new, '[site]\nhost = "netlify"\n')
    server = internet.serve(routes)
    crawl(project, server)
    for old in (server.url(), "urls.snapshot"):
        found = {
            url.removesuffix("index.html"): to for url, to in proposals(project.report("diff", old, "site")).items()
        }
        assert found == {"feed/": "index.xml", "a.pdf": "files/b.pdf", "news.xml": None}


def test_an_anchor_that_another_page_links_to_is_guarded(project, internet):
    routes = {"/": linking("a#note"), "/a": to("/a.html"), "/a.html": ok(article("A") + '<p id="note">')}
    project.site({"index.html": article("Home"), "a.html": article("A")}, '[redirects]\n"a" = "a.html"\n')
    report = project.report("diff", internet.serve(routes).url(), "site")
    assert list(proposals(report, "lost-fragment")) == ["a.html#note"]


def test_a_slow_server_gets_no_more_requests_at_once_than_per_host(project, internet):
    active, most, lock = set(), [], threading.Lock()

    def slowly(asked):
        with lock:
            active.add(asked)
            most.append(len(active))
        time.sleep(0.03)
        with lock:
            active.remove(asked)
        return ok(article(asked.path))

    names = [f"/{name}" for name in prose("names", 20).split()]
    project.write({"redirects.toml": "[external]\nper_host = 3\n"})
    urls, _ = crawl(project, internet.serve({"/": linking(*names)} | dict.fromkeys(names, slowly)))
    assert (len(urls), max(most)) == (len(set(names)) + 1, 3)


def hang(_asked):
    time.sleep(1)


def stream_without_end(asked):
    asked.send_response(200)
    asked.end_headers()
    with suppress(OSError):
        while True:
            asked.wfile.write(b"<p>more" * 10_000)


@pytest.mark.parametrize("path", ["/", "/a.html", "/robots.txt", "/sitemap.xml"])
@pytest.mark.parametrize("failure", [500, 503, 429, None, hang, (200, {"Content-Length": 99, "Connection": "close"})])
def test_what_could_not_be_fetched_fails_the_run(project, internet, path, failure):
    project.write({"redirects.toml": "[external]\nretries = 0\ntimeout = 0.3\n"})
    server = internet.serve({"/": linking("a.html"), "/a.html": ok(article("A")), path: failure})
    assert path.lstrip("/") in refusal(project, server)


@pytest.mark.parametrize(
    ("routes", "message"),
    [
        ({"/": linking("a"), "/a": 403}, "a answers 403"),
        ({"/": linking("a"), "/a": stream_without_end}, "a is over the limit of 32 MB"),
        ({"/": linking(), "/sitemap.xml": ok("<urlset><url>", "text/xml")}, "sitemap.xml cannot be read"),
        ({"/": 404}, "answers 404"),
        ({"/": to("https://other.test/")}, "it redirects to https://other.test/"),
        ({"/": to("/")}, "without end"),
        ({"/": linking(), "/robots.txt": ok("User-agent: *\nDisallow: /")}, "robots.txt disallows it"),
        ({"/": linking("a", head="<meta name=robots content=nofollow>")}, "nofollow"),
    ],
)
def test_a_site_that_cannot_be_seen_whole_is_refused(project, internet, routes, message):
    assert message in refusal(project, internet.serve(routes))
    assert not internet.looked_up


def test_a_failure_is_retried_and_may_be_ignored(project, internet):
    answers = iter([503, ok(article("A"))])
    server = internet.serve({"/": linking("a", "members/"), "/a": lambda _: next(answers), "/members/": 401})
    project.write({"redirects.toml": '[diff]\nignore = ["members/"]\n'})
    urls, notes = crawl(project, server)
    assert urls.keys() == {"index.html", "a"}
    assert "1 URL that could not be fetched" in notes


def test_403_means_missing_where_the_server_says_it_of_any_url(project, internet):
    assert crawl(project, internet.serve({"/": linking("dead"), "*": 403}))[0].keys() == {"index.html"}


MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905


def calendar(asked):
    found = re.fullmatch(r"/trap/(\d+)/(\d+)/(\d+/)?", asked.path)
    if found is None:
        return to("/trap/2020/1/") if asked.path == "/trap/" else 404
    count = int(found[1]) * 12 + int(found[2]) - 1
    hrefs = [f"/trap/{other // 12}/{other % 12 + 1}/" for other in (count - 1, count + 1)]
    hrefs += [] if found[3] else [f"{day}/" for day in range(1, 4)]
    return ok(page(body=f"{MONTHS[count % 12]} {found[1]}: nothing" + "".join(f'<a href="{to}">»</a>' for to in hrefs)))


def under_trap(body):
    return lambda asked: ok(page(body=body(asked.path))) if asked.path.startswith("/trap/") else 404


def number_in(path):
    return int(re.sub(r"\D", "", path) or 0)


TRAPS = {
    "any URL": lambda _: linking("a/", "b/", "c/"),
    "folders": under_trap(lambda _: '<a href="a/">a</a><a href="b/">b</a><a href="c/">c</a>'),
    "folders that show their name": under_trap(lambda path: f'{prose(path)}<a href="a/">deeper</a>'),
    "calendar": calendar,
    "pages": under_trap(lambda path: f'Page {number_in(path)}<a href="?page={number_in(path) + 1}">next</a>'),
    "sessions": under_trap(lambda _: f'<a href="?visit={random.getrandbits(64):x}">again</a>'),
    "redirects": lambda asked: to(f"/trap/{number_in(asked.path) + 1}") if "trap" in asked.path else 404,
}


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_ends_soon(project, internet, trap):
    server = internet.serve({"/": linking("trap/", "real.html"), "/real.html": ok(article("Real")), "*": TRAPS[trap]})
    urls, _ = crawl(project, server)
    assert "real.html" in urls
    assert len(urls) < 10
    assert len(server.requests) < 150


def test_a_calendar_ends_though_its_past_is_unlike_its_future(project, internet, monkeypatch):
    def year(path):
        number = number_in(path)
        return f'{"Nothing happened" if number < 2020 else "No plans"} in {number} <a href="{number - 1}">earlier</a>'

    monkeypatch.setattr(traps, "_MOST_EMPTY_DATES", 20)
    server = internet.serve({"/": linking("trap/2019"), "*": under_trap(year)})
    assert crawl(project, server)[0].keys() == {"index.html"}
    assert len(server.requests) < 60


def test_a_long_series_that_has_an_end_is_no_trap(project, internet):
    routes = {f"/p/{n}/": ok(page(body=f'Page {n} <a href="../{n + 1}/">next</a>')) for n in range(1, 60)}
    assert len(crawl(project, internet.serve({"/": linking("p/1/")} | routes))[0]) == 60


def test_a_copy_of_the_site_in_a_folder_is_no_trap(project, internet):
    site = {"": linking("a.html", "/v2/"), "a.html": ok(article("A"))}
    server = internet.serve({folder + name: answer for folder in ("/", "/v2/") for name, answer in site.items()})
    assert "v2/a.html" in crawl(project, server)[0]


def test_past_the_limit_the_crawl_is_refused(project, internet, monkeypatch):
    monkeypatch.setattr(_limits, "CRAWLED_URLS", 50)
    server = internet.serve({"*": lambda asked: linking(*prose(asked.path, 5).split(), title=asked.path)})
    assert "over the limit of 50 URLs" in refusal(project, server)
    assert len(server.requests) < 55


def test_a_moved_page_takes_its_redirects_along(project, internet):
    routes = {f"/{name}": ok(text) for name, text in STAYING.items()}
    routes |= {"/": linking(*STAYING, "a", "was.php"), "/a": ok(article("Alpha")), "/was.php": to("/a")}
    project.site(STAYING | {"b/index.html": article("Alpha")})
    found = sure(project.report("diff", internet.serve(routes).url(), "site"))
    assert {url: to.removesuffix("index.html") for url, to in found.items()} == {"a": "b/", "was.php": "b/"}


def test_check_imports_no_http_client(project):
    project.site({"index.html": page()})
    code = "import sys, postproc; postproc.check('site'); print({'aiohttp', 'protego'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_session_of_any_name_stays_out_of_the_urls(project, internet):
    def shop(asked):
        path, _, session = asked.path.partition("osCsid=")
        session = session or f"{random.getrandbits(128):032x}"
        title = {"/": "Home", "/item.php?id=1&": "One", "/item.php?id=2&": "Two"}.get(path.removesuffix("?"))
        title = title or {"/item.php?id=1": "One", "/item.php?id=2": "Two"}.get(path)
        return linking(*(f"item.php?id={n}&amp;osCsid={session}" for n in (1, 2)), title=title) if title else 404

    assert crawl(project, internet.serve({"*": shop}))[0].keys() == {"index.html", "item.php?id=1", "item.php?id=2"}


def test_a_link_to_a_page_chosen_at_random_is_no_session(project, internet):
    names = iter(["a" * 20, "b" * 20])

    def home(_):
        name = next(names)
        return linking(f"show.php?id={name}", f"print.php?id={name}", "1.html", "2.html")

    routes = {"/": home, "*": lambda asked: linking(title=asked.path) if "?id=" in asked.path else 404}
    assert f"show.php?id={'a' * 20}" in crawl(project, internet.serve(routes))[0]


def test_a_counter_in_every_page_makes_no_new_pages(project, internet):
    visits = iter(range(1000))

    def counted(title, *hrefs):
        return lambda _: linking(*hrefs, title=title, head=f"<footer>Visitor number {next(visits)}</footer>")

    routes = dict.fromkeys(["/a.php", "/a.php?sort=up"], counted("A"))
    routes |= dict.fromkeys(["/", "/index.php"], counted("Home", "index.php", "a.php", "a.php?sort=up"))
    assert crawl(project, internet.serve(routes))[0].keys() == {"index.html", "index.php", "a.php"}
    digests = {
        line.get("url"): line.get("digest") for line in map(json.loads, project.read("urls.snapshot").splitlines())
    }
    assert digests["index.php"] == digests["index.html"]


@pytest.mark.parametrize("folder", ["/", "/docs/"])
def test_a_page_for_missing_urls_may_quote_the_url(project, internet, folder):
    routes = {folder: linking("gone/", "caf%C3%A9.php?x=1", "real.html"), f"{folder}real.html": ok(article("Real"))}
    server = internet.serve(routes | {"*": lambda asked: ok(page(body=f"There is no page {asked.path} here"))})
    assert crawl(project, server, folder)[0].keys() == {"index.html", "real.html"}


def test_the_home_pages_script_is_real_on_a_server_that_shows_it_for_any_url(project, internet):
    server = internet.serve({"*": lambda _: linking("/index.php", "/dead.php")})
    assert crawl(project, server)[0].keys() == {"index.html", "index.php"}


@pytest.mark.parametrize("fallback", ["No such round", "Round 1: 7 points"])
def test_pages_of_numbers_are_real_though_their_script_never_says_404(project, internet, fallback):
    routes = {f"/results.php?id={n}": ok(page(body=f"Round {n}: {7 * n} points")) for n in range(1, 30)}
    routes["*"] = lambda asked: ok(page(body=fallback)) if "results.php?" in asked.path else 404
    urls, _ = crawl(project, internet.serve(routes | {"/": linking(*(path for path in routes if path != "*"))}))
    assert urls.keys() == {"index.html", *(f"results.php?id={n}" for n in range(1, 30))}


@pytest.mark.parametrize(
    ("options", "written"), [([], []), (["--old-base-url", "https://public.test/docs/"], ["https://public.test/shop/"])]
)
def test_no_rule_leads_to_the_copy_that_was_crawled(project, internet, options, written):
    server = internet.serve({"/docs/": linking("shop.html"), "/docs/shop.html": to("/shop/", 301)})
    project.site({"index.html": article("Home")}, "")
    project.run("diff", server.url("/docs/"), "site", "--write", *options)
    assert re.findall('"shop.html" = "(.*)"', project.read("redirects.toml")) == written


def test_a_later_snapshot_names_the_query_that_it_drops(project, internet):
    routes = {"/": linking("a.php?id=1"), "/a.php?id=1": ok(article("A"))}
    server = internet.serve(routes)
    crawl(project, server)
    del routes["/a.php?id=1"]
    assert "that the site has lost, such as a.php?id=1" in crawl(project, server)[1]


def test_a_snapshot_remembers_what_the_crawl_did_not_see(project, internet):
    routes = {
        "/": ok(page(body='<a href="private/a.html">A</a><a href="b.html" rel="nofollow">B</a><a href="dead">C</a>')),
        "/robots.txt": ok("User-agent: *\nDisallow: /private/\n", "text/plain"),
    }
    crawl(project, internet.serve(routes))
    notes = project.site({"index.html": article("Home")}).report("diff", "urls.snapshot", "site")["notes"]
    assert [note for note in notes if "left out" in note] == [
        "the snapshot's crawl left out 1 URL that robots.txt disallows",
        "the snapshot's crawl left out 1 URL that only nofollow links lead to",
    ]
    assert "private" not in project.read("urls.snapshot")
