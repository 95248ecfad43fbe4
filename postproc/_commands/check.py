"""`check`: validate the redirects and every link, as if `apply` had run."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from postproc._commands.prepare import prepare
from postproc._config.load import StrPath, load_config, site_globs
from postproc._config.model import Config
from postproc._findings import Error, Finding, Report, level_of, make_report
from postproc._links.baseline import baseline_notes, baseline_of, compare, external_part, read_baseline, render_baseline
from postproc._links.judge import Fault, Judge
from postproc._links.places import findings_for
from postproc._links.scan import Batch, holds_links, scan
from postproc._links.sub_path import sub_path_notes
from postproc._links.tally import checked_targets, tally
from postproc._patterns import Globs
from postproc._site.listing import Listing, list_site
from postproc._site.site import unreadable
from postproc._urls import folder_of, is_page
from postproc._workers import Progress, Workers, no_progress
from postproc._writer import write_file


@dataclass(frozen=True, slots=True)
class CheckOptions:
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
    with closing(Workers(options.jobs)) as workers:
        return _check(root, config, options, workers)


def _check(root: Path, config: Config, options: CheckOptions, workers: Workers) -> Report:
    if options.update_baseline and options.baseline is None:
        raise Error("--update-baseline needs --baseline FILE")
    if options.sources is not None and not options.sources.is_dir():
        raise Error(f"--sources: {options.sources} is not a folder")
    # Even a baseline that is to be replaced is read, so that a mistyped name does not cost another file.
    is_new = options.baseline is None or (options.update_baseline and not options.baseline.exists())
    known = {} if is_new or options.baseline is None else read_baseline(options.baseline)
    exclude = Globs([*config.exclude, *site_globs(options.exclude, config.base)])
    ignore = Globs([*config.ignore, *site_globs(options.ignore, config.base)])

    listing = list_site(root)
    if config.host.native:
        from postproc._hosts.host_file import with_host_settings

        config = with_host_settings(config, root)
    batches = _scan_site(listing, config, workers, options.progress)
    pages = {file: scanned.page for batch in batches for file, scanned in batch.files.items()}
    site, plan = prepare(config, listing, pages)
    if config.names_templates:
        from postproc._render.pages import render_files

        render_files(config, site, plan)

    judge = Judge(config, plan, ignore)
    judge.judge_all(checked_targets(batches, site, exclude))
    of_rules: list[Fault] = []
    offline: list[Finding] = []
    if options.external:
        from postproc._external.faults import judge_external

        of_rules, offline = judge_external(judge, options.progress)
    faults, counts = tally(batches, judge.verdicts, site, exclude)
    faults = [fault for fault in dict.fromkeys(faults + of_rules) if level_of(fault.code, config.severity) != "off"]
    untested = {} if options.external and not offline else external_part(known)

    notes = []
    if options.baseline is not None and options.update_baseline:
        known = baseline_of(faults)
        write_file(options.baseline, render_baseline({**untested, **known}))
    if options.baseline is not None:
        comparison = compare(faults, known, untested, plan.resolver)
        faults, notes = comparison.new, baseline_notes(comparison, options.baseline)
        counts.update(baselined=comparison.known, fixed=len(comparison.fixed))

    notes += sub_path_notes(faults, plan.resolver)
    problems = {file: page.problem for file, page in pages.items() if page.problem} | listing.unreadable
    findings = [
        *(finding for finding in plan.findings if finding.code != "unreadable-file"),
        *(unreadable(listing, file, problem) for file, problem in sorted(problems.items()) if not exclude.match(file)),
        *findings_for(faults, listing, workers, brief=options.brief),
        *offline,
    ]
    if options.sources is not None:
        from postproc._sources.attach import attach_sources

        findings, skipped = attach_sources(findings, options.sources, root, listing.files)
        notes += skipped
    report = make_report(
        findings,
        config.severity,
        strict=options.strict,
        pages=sum(is_page(file) and not exclude.match(file) for file in site.files),
        links=counts.pop("checked"),
        redirects=plan.count,
        **counts,
    )
    return replace(report, notes=tuple(notes))


def _scan_site(listing: Listing, config: Config, workers: Workers, progress: Progress) -> list[Batch]:
    # A folder's files stay together, since they share most of their links.
    files = sorted((file for file in listing.files if holds_links(file, config.base)), key=lambda f: (folder_of(f), f))
    work = workers.batches(files)
    batches = []
    for batch in workers.map(partial(scan, str(listing.root), config.base, config.host), work):
        batches.append(batch)
        progress("reading pages", len(batches), len(work))
    return batches
