"""`snapshot`: record a release, to stand as OLD later."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from postproc._commands.prepare import prepare
from postproc._config.load import StrPath, load_config
from postproc._findings import Change, Error, Report, counted, make_report
from postproc._patterns import Globs
from postproc._releases.built import as_served, scan_site
from postproc._releases.snapshot import parse_snapshot, render_snapshot
from postproc._site.listing import list_site
from postproc._text import read_text
from postproc._workers import Workers
from postproc._writer import write_file


def snapshot(
    site: StrPath,
    file: Path,
    *,
    config: StrPath | None = None,
    base_url: str | None = None,
    host: str | None = None,
    strict: bool = False,
    jobs: int = 1,
) -> Report:
    """Record the site as if `apply` had run. Unless the report is `ok`, nothing is written."""
    settings = load_config(config, base_url=base_url, host=host)
    if settings.exists and file.exists() and file.samefile(settings.path):
        raise Error(f"{file} is the config; name another file, such as urls.snapshot")
    listing = list_site(Path(site))
    with closing(Workers(jobs)) as workers:
        scan = scan_site(listing, Globs(settings.diff_include), workers, sampled=True)
    built, plan = prepare(settings, listing, scan.pages, may_be_first=True)
    report = make_report(plan.findings, settings.severity, strict=strict, pages=built.page_count, redirects=plan.count)
    if not report.ok:
        return replace(report, notes=("nothing was written",))
    release = as_served(scan.entries, plan.resolver, [redirect.file for redirect in plan.redirects])
    change = Change("update" if file.exists() else "create", str(file))
    notes = []
    if dropped := sorted(_recorded(file) - release.entries.keys()):
        notes.append(
            f"{file} no longer guards {counted(len(dropped), 'URL')} that the site has lost, such as {dropped[0]}"
        )
    write_file(file, render_snapshot(release))
    return replace(report, changes=(change,), notes=tuple(notes))


def _recorded(file: Path) -> set[str]:
    try:
        return set(parse_snapshot(read_text(file), str(file)).entries)
    except Error:
        # Recording again is also the cure for a damaged snapshot.
        return set()
