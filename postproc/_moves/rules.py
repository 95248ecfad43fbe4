"""Turn confident proposals into rules, and prove the edited config before anyone writes it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from postproc._config.edit import NewRule, add_rules
from postproc._config.model import Config
from postproc._findings import Finding, level_of
from postproc._moves.folding import fold_moves
from postproc._moves.losses import Comparison
from postproc._moves.urls import Loss
from postproc._redirects.plan import Plan
from postproc._served.resolver import Resolver
from postproc._urls import Url, decode, file_for, folders_above, is_page, place_of

_ATTEMPTS = 6


class Draft(NamedTuple):
    """A config's text, and what it would do."""

    text: str
    config: Config
    plan: Plan
    added: int = 0


Replan = Callable[[str], tuple[Config, Plan]]


def add_proposals(draft: Draft, comparison: Comparison, replan: Replan) -> Draft:
    """Pages first, since only then is it known where the visitors of each anchor land."""
    draft = _add(draft, comparison.lost_urls(draft.plan.resolver), comparison, replan)
    return _add(draft, comparison.lost_fragments(draft.plan.resolver), comparison, replan)


def _key(url: Url) -> tuple[str, str]:
    place = place_of(url)
    return place.file, place.fragment


def _wanted(draft: Draft, losses: list[Loss]) -> dict[Url, Url]:
    """One rule for each file and section that the config does not speak of yet."""
    ruled = {_key(rule.source) for rule in draft.config.rules}
    resolver, wanted = draft.plan.resolver, {}
    for url, proposal in losses:
        if proposal is None or not proposal.confident:
            continue
        source, landing = url, resolver.follow(Url(url.path))
        if landing.last_hop is not None and resolver.urls.serve(url.path, resolver.site.files):
            # The generator's redirect page cannot be changed, so the rule goes where that page leads.
            source = url._replace(path=landing.file or landing.url.path)
        if not landing.url.external and _key(source) not in ruled:
            ruled.add(_key(source))
            wanted[source] = proposal.to
    return wanted


def _add(draft: Draft, losses: list[Loss], comparison: Comparison, replan: Replan) -> Draft:
    wanted = _wanted(draft, losses)
    barred = {pattern.source.path.literals[0] for pattern in draft.config.patterns}
    known = {(finding.code, finding.url) for finding in _errors(draft.config, draft.plan)}
    for attempt in range(_ATTEMPTS):
        if not wanted:
            break
        rules = _rules(draft, wanted, comparison, barred if attempt < _ATTEMPTS // 2 else None)
        text = add_rules(draft.text, rules)
        config, plan = replan(text)
        errors = [finding for finding in _errors(config, plan) if (finding.code, finding.url) not in known]
        misdirected = list(_misdirected(wanted, comparison, draft.plan, plan.declared))
        if not errors and not misdirected:
            return Draft(text, config, plan, draft.added + len(rules))
        # Give up the patterns that had a part in a fault, or else the exact rules that did.
        blamed = {place.text for finding in errors for place in finding.locations} | set(map(str, misdirected))
        folders = {f"{folder}/" for url in misdirected for folder in folders_above(file_for(url.path))}
        barred |= folders | ({""} if misdirected else set())
        faulty = {rule.source for rule in rules if rule.source in blamed or rule.target in blamed}
        barred |= {decode(source.partition("*")[0]) for source in faulty if "*" in source}
        wanted = {source: target for source, target in wanted.items() if str(source) not in faulty}
    return draft


def _errors(config: Config, plan: Plan) -> Iterator[Finding]:
    return (finding for finding in plan.findings if level_of(finding.code, config.severity) == "error")


def _misdirected(wanted: dict[Url, Url], comparison: Comparison, before: Plan, after: Resolver) -> Iterator[Url]:
    """The URLs that miss their proposed target, and those that a new pattern has taken somewhere else."""

    def end(resolver: Resolver, url: Url) -> str | None:
        landing = resolver.follow(url)
        return landing.place.file if landing.arrives else None

    yield from (source for source, target in wanted.items() if end(after, source) != end(after, target))
    files = {file_for(source.path) for source in wanted}
    for path in {*comparison.old, *(redirect.file for redirect in before.redirects)}:
        url = Url(path)
        if file_for(path) not in files and end(before.declared, url) != end(after, url):
            was = before.declared.follow(url)
            # A redirect that ended at a lost page is mended along with that page.
            if was.arrives or was.last_hop is None:
                yield url


def _rules(draft: Draft, wanted: dict[Url, Url], comparison: Comparison, barred: set[str] | None) -> list[NewRule]:
    moves = {
        file_for(source.path): target.path
        for source, target in wanted.items()
        if not source.fragment and target == Url(target.path)
    }
    folds = {}
    if moves and barred is not None:
        site = draft.plan.resolver.site
        answered = site.files | {redirect.file for redirect in draft.plan.redirects if redirect.rule}
        undecided = set(map(file_for, comparison.old)) - {file_for(source.path) for source in wanted}
        targets = [file for file in answered if is_page(file) or draft.plan.served.host_file]
        folds = fold_moves(moves, targets, answered, undecided, barred, comparison.new.keys() & comparison.old.keys())
    folded = {file for files in folds.values() for file in files}
    rules = [NewRule(*fold.sides) for fold in folds]
    rules += (
        NewRule(str(source), comparison.spell(target))
        for source, target in wanted.items()
        if source.fragment or file_for(source.path) not in folded
    )
    return sorted(rules, key=lambda rule: rule.source)
