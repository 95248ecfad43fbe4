"""`check`: validate the redirects and every link, as if `apply` had run."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from postproc._commands.prepare import plan_for
from postproc._config.load import StrPath, load_config, site_globs
from postproc._config.model import Config
from postproc._findings import Error, Finding, Report, level_of, make_report
from postproc._links import markup_checks
from postproc._links.baseline import BaselineFile
from postproc._links.batch import SiteLinks
from postproc._links.faults import LinkFault
from postproc._links.judge import Judge
from postproc._links.places import findings_for
from postproc._links.scan import ScanSettings, holds_links, scan
from postproc._links.setting_hints import setting_hints
from postproc._links.tally import checked_targets, tally
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._served.broken_rules import broken_host_rules
from postproc._served.served_site import ServedSite, read_served_site
from postproc._site.site import unreadable
from postproc._urls import COMPRESSED_ENDINGS, is_page
from postproc._workers import Progress, Workers, no_progress


class CheckOptions(NamedTuple):
    """The options of `check`, apart from those that override the config."""

    strict: bool = False
    jobs: int = 1
    exclude: Sequence[str] = ()
    ignore: Sequence[str] = ()
    baseline: Path | None = None
    update_baseline: bool = False
    external: bool = False
    sources: Path | None = None
    # Look up only what the shortened text report shows.
    brief: bool = False
    progress: Progress = no_progress


def check(
    site: StrPath,
    *,
    config: StrPath | None = None,
    base_url: str | None = None,
    host: str | None = None,
    strict: bool = False,
    jobs: int = 1,
    exclude: Sequence[str] = (),
    ignore: Sequence[str] = (),
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    external: bool = False,
    sources: StrPath | None = None,
) -> Report:
    """Check the redirects and every link of the built site. With `jobs` above 1, guard your `__main__`."""
    options = CheckOptions(
        strict=strict,
        jobs=jobs,
        exclude=[exclude] if isinstance(exclude, str) else exclude,
        ignore=[ignore] if isinstance(ignore, str) else ignore,
        baseline=None if baseline is None else Path(baseline),
        update_baseline=update_baseline,
        external=external,
        sources=None if sources is None else Path(sources),
    )
    return run_check(Path(site), load_config(config, base_url=base_url, host=host), options)


def run_check(root: Path, config: Config, options: CheckOptions) -> Report:
    if options.update_baseline and options.baseline is None:
        raise Error("--update-baseline needs --baseline FILE")
    if options.sources is not None and not options.sources.is_dir():
        raise Error(f"--sources: {options.sources} is not a folder")
    baseline = BaselineFile(options.baseline, update=options.update_baseline) if options.baseline else None
    with closing(Workers(options.jobs)) as workers:
        links = check_links(read_served_site(root, config), options, workers)
        plan, faults, counts = links.plan, links.faults, dict(links.counts)
        notes = [*plan.served.notes, *_origin_note(plan.served)]
        if baseline is not None:
            result = baseline.compare(faults, plan.resolver, has_external=options.external and not links.offline)
            faults = result.new
            notes += baseline.notes(result)
            counts.update(baselined=result.known, fixed=len(result.fixed))
        notes += setting_hints(faults, plan.served, plan.resolver)
        findings = [
            *(finding for finding in plan.findings if finding.code != "unreadable-file"),
            *_rendering_findings(plan),
            *broken_host_rules(plan.served, plan.resolver, links.ignore),
            *links.unreadable,
            *findings_for(faults, plan, workers, brief=options.brief),
            *links.offline,
        ]
    if options.sources is not None:
        from postproc._sources.attach import attach_sources

        findings, skipped = attach_sources(findings, options.sources, root, plan.served.listing.files)
        notes += skipped
    report = make_report(findings, config.severity, strict=options.strict, redirects=plan.redirect_count, **counts)
    return replace(report, notes=tuple(notes), _command="check", _site=str(root))


class CheckedLinks(NamedTuple):
    """Every link of a site, judged as if `apply` had run."""

    plan: Plan
    faults: list[LinkFault]
    counts: Counter[str]
    ignore: Globs
    # The findings for the files whose links could not be read.
    unreadable: list[Finding]
    # The one finding that stands for every external URL, if there is no network.
    offline: list[Finding]


def check_links(served: ServedSite, options: CheckOptions, workers: Workers) -> CheckedLinks:
    config, listing = served.config, served.listing
    exclude = Globs([*config.exclude, *site_globs(options.exclude, served.base)])
    ignore = Globs([*config.ignore, *site_globs(options.ignore, served.base)])
    links = _scan_site(served, workers, options.progress)
    pages = links.pages
    plan = plan_for(served.with_pages(pages))
    site = plan.served.site

    judge = Judge(plan, ignore)
    judge.judge_all(checked_targets(links, site, exclude))
    of_rules: list[LinkFault] = []
    offline: list[Finding] = []
    if options.external:
        from postproc._external.faults import judge_external

        of_rules, offline = judge_external(judge, options.progress)
    faults, counts = tally(links, judge, exclude)
    if judge.is_on("orphan-page"):
        from postproc._links.orphans import orphan_faults

        faults += orphan_faults(links, plan, (exclude, ignore))
    if not options.external or offline:
        counts["unchecked"] += _external_targets(plan, ignore)
    faults = [fault for fault in dict.fromkeys(faults + of_rules) if judge.is_on(fault.code)]
    counts["pages"] = (
        sum(not exclude.match(file) for file in filter(is_page, site.files)) if exclude else site.page_count
    )
    problems = {file: page.problem for file, page in pages.items() if page.problem} | listing.unreadable
    unread = [
        unreadable(listing, file, problem) for file, problem in sorted(problems.items()) if not exclude.match(file)
    ]
    return CheckedLinks(plan, faults, counts, ignore, unread, offline)


def _scan_site(served: ServedSite, workers: Workers, progress: Progress) -> SiteLinks:
    listing = served.listing
    # A folder's files stay together, since they share most of their links.
    files = sorted(
        (file for file in listing.files if holds_links(file, served.base)), key=lambda file: file.rpartition("/")
    )
    work = workers.batches(files)
    links = SiteLinks()
    for batch in workers.map(partial(scan, _scan_settings(served)), work):
        links.add(batch)
        progress("reading pages", len(links.batches), len(work))
    return links


def _scan_settings(served: ServedSite) -> ScanSettings:
    config, generator = served.config, served.sample.generator
    applies = {
        "mixed-content": served.base.known and served.base.origin.startswith("https:"),
        "relative-in-404": served.host.serves_404_page,
    }
    optional = (code for code in (*markup_checks.CODES, "duplicate-anchor") if applies.get(code, True))
    return ScanSettings(
        str(served.listing.root),
        served.base,
        served.urls,
        config.attributes,
        frozenset(code for code in optional if level_of(code, config.severity) != "off"),
        has_router=served.router is not None,
        generator=generator if generator and generator.router else None,
    )


def _external_targets(plan: Plan, ignore: Globs) -> int:
    """How many of the config's entries lead to another site."""
    config = plan.served.config
    rules = (*config.rules, *(pattern.example_rule() for pattern in config.patterns))
    return sum(rule.target.external and not ignore.match_url(rule.target) for rule in rules)


def _origin_note(served: ServedSite) -> list[str]:
    """The origin is never assumed, since it would turn links that were left unchecked into errors."""
    address = None if served.base.known else served.likely_address
    if address is None:
        return []
    return [f'to check links that are written in full too, set base_url = "{address.value}" (from {address.evidence})']


def _rendering_findings(plan: Plan) -> list[Finding]:
    """Render what `apply` would, where that can show a fault: a template may fail, or a compressed copy go stale."""
    served = plan.served
    written = (*(page.file for page in plan.delivery.pages), *served.site.own_pages, *served.site.snippet_pages)
    has_copies = any(file + ending in served.listing.files for file in written for ending in COMPRESSED_ENDINGS)
    if not (served.config.template_names or has_copies):
        return []
    from postproc._render.changes import SiteFiles
    from postproc._render.compressed import stale_copy_findings

    return stale_copy_findings(plan, SiteFiles(plan))
