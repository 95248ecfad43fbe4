"""`apply`: validate the redirects, then write them into the site."""

from dataclasses import replace
from pathlib import Path

from postproc._commands.prepare import prepare
from postproc._config.load import StrPath, load_config
from postproc._findings import Report, make_report
from postproc._site.listing import list_site
from postproc._writer import carry_out


def apply(
    site: StrPath,
    *,
    config: StrPath | None = None,
    base_url: str | None = None,
    host: str | None = None,
    strict: bool = False,
    jobs: int = 1,
    dry_run: bool = False,
) -> Report:
    """Apply the redirect list to the built site. Unless the report is `ok`, nothing is written.

    `jobs` has no effect: only the pages that rules lead to are parsed, which workers would not speed up.
    """
    from postproc._render.changes import plan_changes

    settings = load_config(config, base_url=base_url, host=host, must_exist=True)
    built, plan = prepare(settings, list_site(Path(site)))
    changes = plan_changes(settings, built, plan)
    report = make_report(plan.findings, settings.severity, strict=strict, pages=built.page_count, redirects=plan.count)
    if not report.ok:
        return replace(report, notes=("nothing was written",))
    if not dry_run:
        carry_out(changes.writes, built.listing.root)
    return replace(report, changes=tuple(changes.listed), notes=changes.notes)
