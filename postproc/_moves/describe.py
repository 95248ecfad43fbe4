"""Put what `diff` found into words, and into the order in which to settle them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from postproc._config.model import RuleKey
from postproc._findings import Finding, Location, Suggestion, counted, level_of
from postproc._moves.draft import Draft, WrittenRules
from postproc._moves.groups import find_groups
from postproc._moves.losses import Comparison
from postproc._moves.model import Loss, Proposal
from postproc._redirects.plan import Plan
from postproc._served.resolver import Hop, Resolver
from postproc._text.toml import toml_value
from postproc._urls import Url, decode, readable, url_from_key, url_key, url_of

# Where the old release has a path, if no line of a file names it.
PlaceOf = Callable[[str], Location]
_NEEDS_HOST = "set [site] host to a host with redirects of its own, or keep a file there"


def is_probe(loss: Loss, comparison: Comparison) -> bool:
    """Whether nothing shows that this URL from a log ever worked."""
    return comparison.releases.old[url_key(loss.url._replace(fragment=""))].is_unproven and loss.match.best is None


def describe(
    losses: list[Loss], comparison: Comparison, place_of: PlaceOf, plan: Plan, draft: Draft, write_command: str
) -> Iterator[Finding]:
    """The plan's errors; then the most wanted losses, and of equals first those that need thought.

    `draft` is what `write_command` makes of the config.
    """
    old, declared = comparison.releases.old, plan.as_listed
    losses = comparison.once_per_page(losses, declared)
    dead_rules: dict[Url, list[Location]] = {}
    for fault, cause in _faults_with_causes(plan, losses):
        if cause is None:
            yield fault
        else:
            label = "is part of a loop" if fault.code == "redirect-loop" else "leads here"
            dead_rules.setdefault(cause, []).extend(replace(at, label=label) for at in fault.locations)
    # A URL that has a working rule needs another host, and no decision.
    needs_host = {
        loss.url for loss in losses if not (loss.url.fragment or loss.misled_to) and declared.serves(loss.url)
    }
    # A pattern that misleads is to be mended. A shorter query's rule is right, and only does not settle the longer.
    unsettled = [
        loss.url
        for loss in losses
        if not (loss.match.is_confident or loss.dropped_by or (loss.misled_to and not loss.url.query))
    ]
    groups = find_groups([url for url in unsettled if url not in needs_host], old, comparison.spell_source)

    def hits_of(loss: Loss) -> int | None:
        # A browser does not send the fragment, so no log has counted it.
        if loss.url.fragment or old[url_key(loss.url)].hits is None:
            return None
        return sum(old[url_key(url)].hits or 0 for url in (loss.url, *loss.redirects))

    for loss in sorted(losses, key=lambda loss: (-(hits_of(loss) or 0), loss.match.is_confident)):
        best, hits = loss.match.best and _suggestion(loss.match.best, comparison), hits_of(loss)
        if loss.url in needs_host:
            hint = _NEEDS_HOST
        elif loss.dropped_by:
            hint = _dropped_hint(loss.dropped_by)
        elif best is not None and best.confident:
            hint = _sure_hint(loss.source, best, comparison, draft, write_command)
        else:
            hint = _doubtful_hint(comparison.spell_source(loss.source), best)
        is_plain_choice = loss.source in draft.settled if loss.match.is_confident else not loss.dropped_by
        led_here = (replace(_listed_at(url, comparison, place_of), label=f"{url} led here") for url in loss.redirects)
        yield Finding(
            "lost-fragment" if loss.url.fragment else "lost-url",
            _message(loss, comparison, declared) + ("" if hits is None else f" ({counted(hits, 'hit')})"),
            (_listed_at(loss.url, comparison, place_of),),
            (*led_here, *dead_rules.get(loss.url, ())),
            help=hint,
            url=_as_source(loss.source),
            suggestion=best,
            alternatives=tuple(_suggestion(other, comparison) for other in loss.match.alternatives),
            hits=hits,
            _title=loss.title,
            group=groups.get(loss.url),
            _is_help_routine=is_plain_choice and loss.url not in needs_host,
        )


def _as_source(url: Url) -> str:
    """A source at the root is `?p=20`. `str` keeps the slash, without which a target would mean the old page."""
    return str(url).removeprefix("/") if url.query else str(url)


def _faults_with_causes(plan: Plan, losses: list[Loss]) -> Iterator[tuple[Finding, Url | None]]:
    """Each error of the plan. One about rules that lead to a lost URL has that URL, since settling it mends them."""
    faults = plan.errors
    # A loss can stand in for a fault only if it fails the run too.
    if not faults or level_of("lost-url", plan.served.config.severity) != "error":
        yield from ((fault, None) for fault in faults)
        return
    causes = {RuleKey.of(url): loss.url for loss in losses for url in (loss.url, *loss.redirects)}
    written = WrittenRules(plan)
    for fault in faults:
        end = url_of(fault.url or "")
        reaches_no_page = fault.code in ("missing-target", "redirect-loop")
        way = written.urls_from(end) if reaches_no_page else []
        yield fault, next(filter(None, (causes.get(RuleKey.of(url).page) for url in reversed(way))), None)


def describe_reused(comparison: Comparison, place_of: PlaceOf) -> Iterator[Finding]:
    for path, match in comparison.whereabouts.reused.items():
        url = Url(path)
        if match.best is None or comparison.is_ignored(url):
            continue
        best, before = _suggestion(match.best, comparison), comparison.releases.old_pages[path]
        yield Finding(
            "reused-url",
            f"{comparison.spell_source(url)} serves another page now, and the former one is at {best.to}",
            (_listed_at(url, comparison, place_of),),
            help="no redirect can help: give the new page another URL, or list this one under [diff] ignore",
            url=_as_source(url),
            suggestion=best,
            alternatives=tuple(_suggestion(other, comparison) for other in match.alternatives),
            _title=before.label,
        )


def describe_changed_redirects(comparison: Comparison, place_of: PlaceOf, resolver: Resolver) -> Iterator[Finding]:
    """A browser that has cached a permanent redirect does not ask the server again."""
    for path, entry in comparison.releases.old.items():
        target, url = entry.redirect, url_from_key(path)
        if target is None or target.external or not entry.is_permanent:
            continue
        now, cached = resolver.follow(url), resolver.follow(target)
        if not now.is_found or not cached.is_found or comparison.is_ignored(url):
            continue
        source, former = comparison.spell_source(url), comparison.spell(target._replace(fragment=""))
        if now.last_hop is None and cached.file == now.file and cached.last_hop is not None:
            change, harm = f"now {former} redirects to {source}", "may go round in a loop"
        elif cached.last_hop is None and cached.file != now.file and target.path not in comparison.whereabouts.reused:
            end = comparison.spell(now.destination)
            change, harm = f"now it leads to {end}" if now.last_hop else "now it is a page", f"still go to {former}"
        else:
            continue
        yield Finding(
            "changed-redirect",
            f"{source} redirected permanently to {former}, and {change}",
            (_listed_at(url, comparison, place_of),),
            help=f"browsers that have cached it {harm}; undo the change, or list the URL under [diff] ignore",
            url=_as_source(url),
        )


def describe_edits(draft: Draft, findings: Iterable[Finding], config: Path, *, is_written: bool) -> Iterator[str]:
    """The notes on what `--write` did to the config, or would do."""
    removes, retargets = ("removed", "retargeted") if is_written else ("--write removes", "--write retargets")
    for source, before, after, reason in draft.edits:
        if after is None:
            yield f'{removes} "{source}" = "{before}", since {reason}'
        else:
            yield f'{retargets} "{source}" from "{before}" to "{after}", since {reason}'
    rules = counted(draft.added, "rule")
    if is_written:
        can_apply = not draft.plan.errors
        done = f"updated {config}" if draft.edits and not draft.added else f"added {rules} to {config}"
        yield done + ("; now run apply" if can_apply and (draft.added or draft.edits) else "")
    elif draft.added:
        yield f"--write adds {rules} for {_what_is_settled(draft, findings)}"


def _what_is_settled(draft: Draft, findings: Iterable[Finding]) -> str:
    """In the report's own counts. It lacks the anchors of a lost page, which show only once that page has its rule."""
    losses = [finding for finding in findings if finding.code in ("lost-url", "lost-fragment")]
    confident = {finding.url for finding in losses if finding.suggestion and finding.suggestion.confident}
    settled = [source for source in draft.settled if str(source) in confident]
    anchors = sum(bool(source.fragment) for source in draft.settled.difference(settled))
    share = f"{len(settled):,} of " if len(settled) < len(confident) else ""
    more = f", and for {counted(anchors, 'anchor')} of the moved pages" if anchors else ""
    return share + counted(len(confident), "confident proposal") + more


def _suggestion(proposal: Proposal, comparison: Comparison) -> Suggestion:
    return Suggestion(comparison.spell(proposal.to), proposal.confident, proposal.reason, proposal.title)


def _listed_at(url: Url, comparison: Comparison, place_of: PlaceOf) -> Location:
    return comparison.releases.old[url_key(url._replace(fragment=""))].listed_at or place_of(url.path)


def _message(loss: Loss, comparison: Comparison, declared: Resolver) -> str:
    url = comparison.spell_source(loss.url)
    if loss.misled_to:
        return f"{url} leads to {comparison.spell(Url(loss.misled_to))}, which is another page than it had"
    if url.fragment:
        return f"{Url(url.path, url.query)} has lost the anchor #{readable(decode(url.fragment))}"
    landing = declared.follow(loss.url)
    if declared.serves(loss.url):
        return f"{url} has a rule, but this host cannot redirect it"
    if landing.last_hop is not None and not landing.is_found and not landing.loop:
        return f"{url} redirects to {landing.url}, which is not in the site"
    if url.query and landing.file is not None:
        return f"{url} gets {comparison.spell(Url(landing.file))} now, which ignores the query"
    return f"{url} leads nowhere now"


def _dropped_hint(hop: Hop) -> str:
    if hop.file is None:
        return f"the hand-written rule for {Url(hop.url.path)} drops the fragment; move it into the config"
    return f"the redirect page {readable(hop.file)} drops the fragment; replace it with a rule"


def _sure_hint(source: Url, best: Suggestion, comparison: Comparison, draft: Draft, write_command: str) -> str:
    moved = f"it moved to {best.to} ({best.reason})"
    if source in draft.settled:
        rule = _rule(comparison.spell_source(source), best)
        return f"{moved}; {rule} redirects it, and {write_command} writes the rule"
    if source in draft.unservable:
        return f"{moved}, but this host cannot redirect it; {_NEEDS_HOST}"
    return f"{moved}, but a rule for it would clash with the config or the site"


def _doubtful_hint(source: Url, best: Suggestion | None) -> str:
    if best is None:
        return "add a redirect; or, if it was removed on purpose, list it under [diff] ignore"
    return f"perhaps {best.to} ({best.reason}); if so, add {_rule(source, best)}"


def _rule(source: Url, target: Suggestion) -> str:
    return f"{toml_value(str(source))} = {toml_value(target.to)}"
