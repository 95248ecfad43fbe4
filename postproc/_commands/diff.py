"""`diff`: list the URLs and anchors that a release has lost, and write their redirects."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from postproc._commands.prepare import plan_for
from postproc._config.edit import editable_text, save_config
from postproc._config.load import StrPath, load_config, parse_config
from postproc._config.model import Config
from postproc._findings import Change, Error, Location, Report, counted, level_of, make_report
from postproc._moves.losses import Comparison
from postproc._moves.urls import Loss
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._releases.built import real_entries, scan_site
from postproc._releases.read import read_release
from postproc._served.served_site import read_served_site
from postproc._workers import Workers


def diff(
    old: StrPath,
    site: StrPath,
    *,
    config: StrPath | None = None,
    base_url: str | None = None,
    host: str | None = None,
    strict: bool = False,
    jobs: int = 1,
    write: bool = False,
) -> Report:
    """Compare the built site, as if `apply` had run, with `old`: a folder, snapshot, sitemap or list of URLs.

    `write` adds the confident proposals to the config. The report then holds what is still lost.
    """
    settings = load_config(config, base_url=base_url, host=host)
    # Once there is a config, the redirect pages of earlier runs stand only if it names them.
    served = read_served_site(Path(site), replace(settings, saved=settings.saved or b"") if write else settings)
    listing = served.listing
    with closing(Workers(jobs)) as workers:
        release = read_release(Path(old), settings, served.base, workers)
        scan = scan_site(listing, Globs(settings.diff_include), workers, sampled=False)
    served = served.with_pages(scan.pages)
    if write and (home := release.likely_root) and home[:-1] not in listing.folders:
        raise Error(f"every URL of {old} is under /{home}; say with --base-url whether that is the site's root")

    def replan(text: str) -> tuple[Config, Plan]:
        edited = parse_config(settings.path, text, base_url=base_url, host=host)
        return edited, plan_for(served.with_config(edited))

    plan = plan_for(served)
    new = real_entries(scan.entries, plan.resolver)
    comparison = Comparison(release.entries, new, Globs(settings.diff_ignore), plan)
    changes: tuple[Change, ...] = ()
    notes = list(release.notes)
    if write:
        from postproc._moves.rules import Draft, add_proposals

        draft = add_proposals(Draft(editable_text(settings), settings, plan), comparison, replan)
        if draft.added:
            changes = (save_config(settings, draft.text),)
        notes.append(
            f"added {counted(draft.added, 'rule')} to {settings.path}" + ("; now run apply" if draft.added else "")
        )
        plan = draft.plan

    is_folder = Path(old).is_dir()

    def place_of(path: str) -> Location:
        return Location(str(Path(old, path) if is_folder else Path(old)), text=path)

    losses = comparison.lost_urls(plan.resolver) + comparison.lost_fragments(plan.resolver)
    faults = [finding for finding in plan.findings if level_of(finding.code, settings.severity) == "error"]
    findings = [*faults, *comparison.findings(sorted(losses, key=_needs_no_thought), place_of, plan.declared)]
    if not write and (sure := sum(map(_needs_no_thought, losses))):
        notes.append(f"--write adds rules for {counted(sure, 'confident proposal')}")
    report = make_report(findings, settings.severity, strict=strict, **plan.summary)
    if not report.findings:
        notes.append(f"compared {counted(len(release.entries), 'old URL')}")
    return replace(report, changes=changes, notes=tuple(notes), _command="diff", _site=str(site))


def _needs_no_thought(loss: Loss) -> bool:
    return loss.proposal is not None and loss.proposal.confident
