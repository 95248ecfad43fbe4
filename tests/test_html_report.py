"""The HTML report, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support import page, rules

from postproc._findings import Excerpt, Finding, Location, Suggestion, make_report
from postproc._reports.formats import render


def broken(url, *files):
    return Finding("broken-link", f"{url} is not in the site", tuple(Location(file, 1, 1, url) for file in files))


def lost(url, to=None, confident=True):
    return Finding("lost-url", f"{url} is lost", url=url, suggestion=to and Suggestion(to, confident, "same text"))


def html_of(*findings, notes=()):
    return render("html", replace(make_report(findings, {}, strict=False), notes=notes))


@pytest.fixture
def show(browser, tmp_path):
    """Open a report as a file. It must request nothing else, and log no error or breach of its policy."""
    file, seen, tabs = tmp_path / "report.html", [], []

    def open_report(html, **settings):
        file.write_text(html, encoding="utf-8")
        tabs.append(tab := browser.new_page(**settings))
        for event in ("pageerror", "console", "dialog"):
            tab.on(event, lambda problem: seen.append(str(problem)))
        tab.on("request", lambda request: request.url == file.as_uri() or seen.append(request))
        tab.goto(file.as_uri())
        return tab

    yield open_report
    for tab in tabs:
        tab.close()
    assert seen == []


def click(tab, name):
    tab.locator(f'[id="{name}"]').click()


def test_filters_combine(show):
    tab = show(
        html_of(
            broken("one.html", "out/site/guide/a.html", "out/site/api/a.html"),
            broken("two.html", "out/site/guide/deep/b.html"),
            broken("three.html", "out/site/guidebook/c.html"),
            replace(broken("four.html", "out/site/guide/a.html"), code="link-through-redirect"),
            Finding("unused-pattern", "five", (Location("docs/redirects.toml", 1, 1),)),
        )
    )

    def shown():
        return [text.split(".")[0] for text in tab.locator("h3").all_inner_texts()]

    click(tab, "folder:guide/")
    assert shown() == ["one", "two", "four"]
    click(tab, "code:broken-link")
    assert shown() == ["one", "two"]
    click(tab, "folder:guide/deep/")
    assert (shown(), tab.inner_text("#count")) == (["two"], "1 of 5 findings")
    click(tab, "clear")
    assert len(shown()) == 5
    tab.keyboard.type("/API/a.html ONE")
    assert shown() == ["one"]
    tab.keyboard.type(" nothing")
    assert shown() == []


def test_lost_pages_stand_beside_their_proposals_and_moves_are_drawn(show):
    tab = show(
        html_of(
            lost("x86/boot.html", "arch/x86/boot.html"),
            lost("x86/i386/index.html", "arch/x86/i386/index.html"),
            lost("x86/i386/io/", "arch/x86/i386/ports/"),
            lost("x86/", "arch/x86/"),
            lost("zh/mips/a.html", "zh/arch/mips/a.html"),
            lost("dev/a.html", "guide/a.html", confident=False),
            lost("dev/b.html", "dev/c.html"),
            lost("dev/gone.html"),
        )
    )
    row = tab.locator(".loss").first
    old, new = row.locator(".old"), row.locator(".new")
    assert (old.inner_text(), new.inner_text()) == ("x86/boot.html", "arch/x86/boot.html")
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    assert (new.locator("mark").inner_text(), row.locator(".reason").inner_text()) == ("arch/", "same text")
    assert tab.locator("#moves path").all_text_contents() == [
        "x86/ → arch/x86/: 4 pages",
        "zh/mips/ → zh/arch/mips/: 1 page",
        "dev/ → guide/: 1 page",
    ]
    tab.click("#moves button:text('dev/')")
    assert tab.locator(".old").count() == 3
    click(tab, "proposal:none")
    assert tab.locator(".old").all_inner_texts() == ["dev/gone.html"]
    expect(tab.locator("#moves")).to_be_hidden()


def test_a_real_loop_is_drawn_as_a_chain(project, show):
    project.site({"index.html": page()}, rules({"a.html": "b.html", "b.html": "a.html"}))
    tab = show(project.run("apply", "site", "--format", "html").out)
    assert "".join(tab.locator(".chain code").all_inner_texts()).replace(".html", "") in ("aba", "bab")
    assert tab.locator(".place mark").count() >= 2


def test_a_source_is_shown_first_and_can_be_searched(show):
    place = Location("site/a.html", 9, 1, source=Location("docs/intro.md", 4, 2))
    tab = show(html_of(Finding("broken-link", "one", (place,)), broken("two.html", "site/b.html")))
    tab.fill("#text", "intro.md")
    assert tab.locator(".place > *").all_inner_texts() == ["docs/intro.md:4:2", "built into site/a.html:9:1"]


@pytest.mark.parametrize("scripts", [True, False])
def test_the_text_of_the_site_stays_text(show, scripts):
    text = "<!--<script></script><img src=x onerror=alert(1)>\"'&amp;é\u202e\udcff"
    place = Location(f"{text}/a.html", 1, 1, text, text, Excerpt(text, text, text))
    findings = (
        Finding("broken-link", text, (replace(place, source=place),), (place,), text, chain=(text, text)),
        Finding("lost-url", text, url=f"a{text}/a.html", suggestion=Suggestion(f"b{text}/a.html", True, text)),
    )
    tab = show(html_of(*findings, notes=(text,)), java_script_enabled=scripts)
    assert tab.locator("img").count() == 0
    for shown in (*tab.locator("article").all_inner_texts(), tab.inner_text(".note")):
        assert text[:-2] + r"\u202e\udcff" in shown
    assert tab.locator("article").count() == 2


def test_a_large_report_draws_only_what_is_in_view(show):
    footer = broken("footer.html", *(f"site/{n}/index.html" for n in range(5000)))
    tab = show(html_of(footer, *(broken(f"page-{n}.html", f"site/{n}/index.html") for n in range(1, 20_000))))
    assert tab.inner_text("#count") == "20,000 findings"
    assert tab.locator("*").count() < 2000
    tab.click("text=4,997 more places")
    assert tab.locator("article").first.locator(".place").count() == 203
    tab.keyboard.press("End")
    expect(tab.locator("article").nth(99)).to_be_attached()
    tab.fill("#text", "page-19999")
    assert tab.locator("h3").all_inner_texts() == ["page-19999.html is not in the site"]


def test_a_clean_run(show):
    assert show(html_of()).inner_text("h1") == "No findings"
