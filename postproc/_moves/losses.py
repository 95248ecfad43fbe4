"""Compare two releases, and say what was lost."""

from functools import cached_property

from postproc._config.model import Rule, RuleKey
from postproc._moves.anchors import (
    dropping_hop,
    has_section_rule,
    is_lost,
    lost_sections,
    redirected_anchors,
    rule_source,
)
from postproc._moves.groups import with_numbers_hidden
from postproc._moves.model import Loss, Match, Proposal, group
from postproc._moves.releases import Releases
from postproc._moves.sections import LostSection, SectionMatcher
from postproc._moves.urls import sure_moves
from postproc._moves.whereabouts import Whereabouts
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._served.resolver import Outcome, Resolver
from postproc._site.companions import page_of_twin
from postproc._urls import Url, encode, file_for, folder_of, is_index, paths_for, url_from_key, url_key


class Comparison:
    """Two releases. What is lost depends on the redirects too, so each question takes a resolver."""

    def __init__(self, releases: Releases, ignore: Globs, plan: Plan) -> None:
        self.releases = releases
        self._ignore = ignore
        self._plan = plan
        self.whereabouts = Whereabouts(releases, plan)
        self._section_matches: dict[tuple[str, str, str], Match] = {}

    @cached_property
    def _section_matcher(self) -> SectionMatcher:
        """One for the whole run, so it must know every section that a rule could turn into a loss."""
        sought = []
        for path, entry in self.releases.old.items():
            kept = self._kept_anchors(path) if entry.sections else frozenset()
            sought += [section for section in entry.sections if not kept.issuperset(section.ids)]
        return SectionMatcher(self.releases, sure_moves(self.whereabouts.moves), sought, self._plan.served.site.anchors)

    def _kept_anchors(self, path: str) -> frozenset[str]:
        """The anchors that an old page's visitors can reach, now or once its proposal is a rule."""
        resolver = self._plan.as_served
        landing = resolver.follow(Url(path))
        if not landing.is_found and (best := self.whereabouts.moves.get(path, Match()).best):
            landing = resolver.follow(best.to)
        return resolver.site.anchors(landing.file) if landing.file and not landing.url.fragment else frozenset()

    def is_ignored(self, url: Url) -> bool:
        if not self._ignore:
            return False
        if (page := page_of_twin(url.path, self.releases.old)) and self.is_ignored(Url(page)):
            return True
        spellings = [url._replace(path=path) for path in (url.path, *paths_for(file_for(url.path)))]
        return any(map(self._ignore.match_url, {*spellings, *map(with_numbers_hidden, spellings)}))

    def was_removed(self, url: Url, resolver: Resolver) -> bool:
        """Whether a URL that leads nowhere was given up on purpose, or only redirected to one that was."""
        entry = self.releases.old.get(url_key(url)) or self.releases.old.get(file_for(url.path))
        if self.is_ignored(url):
            return True
        target = entry and entry.redirect
        return (
            target is not None
            and self.is_ignored(target)
            and not self.whereabouts.of_target(target, resolver).is_confident
        )

    def lost_urls(self, resolver: Resolver) -> list[Loss]:
        """The old URLs that lead nowhere, and those that a redirect takes to another page than their own."""
        losses = []
        for path, entry in self.releases.old.items():
            url = url_from_key(path)
            is_answered = resolver.serves(url)
            if (is_answered and not self.whereabouts.is_misled(path, resolver)) or self.was_removed(url, resolver):
                continue
            misled_to = resolver.follow(url).file if is_answered else None
            if entry.redirect is None:
                match = self.whereabouts.moves.get(path, Match())
            else:
                match = self.whereabouts.of_target(entry.redirect, resolver)
            page = page_of_twin(path, self.releases.old)
            # A twin follows its page, so while that is undecided there is only one thing to decide.
            if page and not match.is_confident and not resolver.follow(Url(page)).is_found:
                continue
            losses.append(Loss(url, match, url, entry.content.label if entry.content else "", misled_to=misled_to))
        return losses

    def once_per_page(self, losses: list[Loss], resolver: Resolver) -> list[Loss]:
        """A page that awaits a decision is one loss, with the old redirects that led to it."""
        undecided = {RuleKey.of(loss.url): loss.url for loss in losses if not loss.match.is_confident}
        if not undecided:
            return losses

        def page_of(loss: Loss) -> Url:
            entry = None if loss.url.fragment else self.releases.old[url_key(loss.url)]
            if entry is None or entry.content:
                return loss.url
            # A list does not say which of its URLs were redirects, but the rules do.
            end = entry.redirect or resolver.follow(loss.url).url
            key = RuleKey.of(end._replace(fragment=""))
            if end.external or key == RuleKey.of(loss.url):
                return loss.url
            return undecided.get(key) or (undecided.get(key.page, loss.url) if entry.redirect else loss.url)

        by_page = group((page_of(loss), loss.url) for loss in losses)
        return [
            loss._replace(redirects=tuple(url for url in by_page[loss.url] if url != loss.url))
            for loss in losses
            if loss.url in by_page
        ]

    def lost_fragments(self, resolver: Resolver) -> list[Loss]:
        return self.lost_sections(resolver) + self.lost_redirected_anchors(resolver)

    def lost_sections(self, resolver: Resolver) -> list[Loss]:
        """The anchors that the old pages had."""
        losses: dict[Url, Loss] = {}
        for lost in lost_sections(self.releases, resolver):
            url = url_from_key(lost.page)._replace(fragment=encode(lost.anchor))
            source = rule_source(url, resolver)
            if self.is_ignored(url) or self.is_ignored(source):
                continue
            # A visitor whose fragment is dropped arrives at no section, so there is none to compare.
            match = Match() if resolver.follow(url).fragment_lost_at else self._match_section(lost)
            if _arrives_anyway(url, match, resolver):
                continue
            if dropped_by := dropping_hop(url, resolver):
                # No rule gets to see the fragment, so there is nothing to propose.
                losses[url] = Loss(url, Match(), url, lost.section.label, dropped_by)
            else:
                losses.setdefault(source, Loss(url, match, source, lost.section.label))
        return list(losses.values())

    def lost_redirected_anchors(self, resolver: Resolver) -> list[Loss]:
        """Those whose target is still there. A lost target is a loss of its own, to be settled first."""
        losses: dict[Url, Loss] = {}
        for url, target, is_certain in redirected_anchors(self.releases.old, resolver):
            landing, source = resolver.follow(url), rule_source(url, resolver)
            if resolver.follow(target).outcome is not Outcome.ARRIVES:
                continue
            if self.is_ignored(url) or self.is_ignored(source):
                continue
            if dropped_by := dropping_hop(url, resolver):
                end = landing.url._replace(fragment="") if landing.fragment_lost_at else landing.url
                if is_certain and not resolver.same_place(end, target) and self._has_its_page(url, resolver):
                    losses[url] = Loss(url, Match(), url, dropped_by=dropped_by)
            elif self._rule_names_taken_url(url):
                match = self._match_target(target, resolver)
                if match.best and not resolver.same_place(url, match.best.to):
                    losses[source] = Loss(url, match, source, misled_to=landing.file)
            elif _needs_rule(url, target, resolver) and self._has_its_page(url, resolver):
                losses.setdefault(source, Loss(url, self._match_target(target, resolver), source))
        return list(losses.values())

    def _match_target(self, target: Url, resolver: Resolver) -> Match:
        """Where the former target of a redirected anchor is now."""
        landing = resolver.follow(target)
        if landing.last_hop is None:
            return self.whereabouts.of_target(target, resolver)
        return Match(Proposal(landing.destination, True, f"it redirected to {target}, which leads there"))

    def _rule_names_taken_url(self, anchor: Url) -> bool:
        """Whether the anchor's rule leads to a URL that a page has taken in this release."""
        rule = self._section_rules.get(RuleKey.of(anchor))
        if rule is None or rule.target.external:
            return False
        file = file_for(rule.target.path)
        was_redirect = file in self.releases.old and self.releases.old[file].redirect is not None
        return file in self.releases.new and (was_redirect or file in self.whereabouts.reused)

    @cached_property
    def _section_rules(self) -> dict[RuleKey, Rule]:
        return {rule.key: rule for rule in self._plan.served.config.rules if rule.source.fragment}

    def _has_its_page(self, url: Url, resolver: Resolver) -> bool:
        """Not so if a redirected URL has been given to another page, which owes the former one no anchors."""
        target = self.releases.old[url.path].redirect
        if target is None:
            return True
        best = self.whereabouts.of_target(target, resolver).best
        return best is not None and best.to.path == resolver.follow(Url(url.path)).destination.path

    def _match_section(self, lost: LostSection) -> Match:
        key = lost.page, lost.anchor, lost.landing
        if key not in self._section_matches:
            self._section_matches[key] = self._section_matcher.match(lost)
        return self._section_matches[key]

    def spell_source(self, source: Url) -> Url:
        """An old URL as its site published it."""
        return source._replace(path=folder_of(source.path)) if is_index(source.path) and self._omits_index else source

    @cached_property
    def _omits_index(self) -> bool:
        """A list has spelt its URLs already. A site or a snapshot names files."""
        entries = self.releases.old.values()
        return bool(self.releases.old_pages) and not any(entry.is_linked_by_name for entry in entries)

    def spell(self, target: Url) -> str:
        """A target as a rule names it, and as the site's own links do."""
        if target.above_root:
            return f"/{target}"
        if target.external:
            return str(target)
        return str(target._replace(path=self._plan.served.published_path(target.path)))


def _needs_rule(anchor: Url, target: Url, resolver: Resolver) -> bool:
    """Not so if a redirected anchor has a rule, or fares no worse than its former target does."""
    if has_section_rule(anchor, resolver) or resolver.same_place(anchor, target):
        return False
    return is_lost(anchor, resolver)


def _arrives_anyway(url: Url, match: Match, resolver: Resolver) -> bool:
    """Whether the page's own rule already leads to the section. A doubtful match does not show that."""
    arrives = resolver.follow(url).outcome is Outcome.ARRIVES
    return arrives and match.best is not None and match.best.confident and resolver.same_place(url, match.best.to)
