"""Decide, once for each distinct target, what a visitor would get."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial

from postproc._config.model import Config
from postproc._findings import Finding
from postproc._hosts.unpublished import omission_of
from postproc._links import describe
from postproc._links.scan import INSIDE, LEAVES, MALFORMED
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._resolver import Hop, Landing
from postproc._urls import Url, decode, file_for


@dataclass(slots=True, eq=False)
class Fault:
    """One cause, which many targets may share. It becomes a finding only if the report has room for it."""

    code: str
    url: str
    # Gives the finding without its locations, and the label for them; None if it brings its own.
    describe: Callable[[], tuple[Finding, str | None]]
    # By file: the links that have this fault, as "kind text".
    uses: dict[str, list[str]] = field(default_factory=dict)


class Skip(Enum):
    IGNORED = "ignored"
    UNCHECKED = "unchecked"


Verdict = Fault | Skip


def _old_url(url: Url, landing: Landing) -> Url:
    """The part of a link that decided where it leads."""
    return Url(url.path, fragment=url.fragment if landing.fragment_hop and landing.fragment_hop.by_section else "")


class Judge:
    """Targets that work get no verdict."""

    def __init__(self, config: Config, plan: Plan, ignore: Globs) -> None:
        self.config = config
        self.plan = plan
        self.resolver = plan.resolver
        self.site = plan.resolver.site
        self.ignore = ignore
        self.verdicts: dict[str, Verdict] = {}
        # The targets on other sites, which start out unchecked.
        self.external: dict[str, Url] = {}
        self._omission = omission_of(config.host.name, self.site.files)
        self._faults: dict[tuple[str, object], Fault] = {}
        self._loops: dict[int, Fault | None] = {}

    def judge_all(self, targets: Iterable[str]) -> None:
        base = self.config.base
        root = base.address()
        address, page, anchors = None, Url(""), None
        # Sorted, so that a page's fragments come together and the first spelling of a fault is always the same.
        for target in sorted(targets):
            if not target:
                continue
            if target[0] == MALFORMED:
                self.verdicts[target] = Skip.UNCHECKED
                continue
            before, _, fragment = target.partition("#")
            if before != address:
                address = before
                page = base.classify(root + before[1:] if before[0] == INSIDE else before.removeprefix(LEAVES))
                anchors = self._anchors_if_plain(page)
            if anchors is not None and (not fragment or fragment in anchors) and not self.ignore:
                continue
            if verdict := self._judge(target, page._replace(fragment=fragment)):
                self.verdicts[target] = verdict

    def _anchors_if_plain(self, url: Url) -> frozenset[str] | None:
        """The anchors of a file that is served as it is: the common case, which needs no journey per fragment."""
        landing = self.resolver.follow(url)
        if landing.file is None or self._remark(url, landing) is not None:
            return None
        return self.site.anchors(landing.file)

    def fault(self, code: str, cause: object, url: object, tell: Callable[[], tuple[Finding, str | None]]) -> Fault:
        if (fault := self._faults.get((code, cause))) is None:
            fault = self._faults[code, cause] = Fault(code, str(url), tell)
        return fault

    def _judge(self, target: str, url: Url) -> Verdict | None:
        if self.ignore.match_url(url):
            return Skip.IGNORED
        if url.external and target[0] == LEAVES:
            return self.fault("outside-site", url.path, url.path, partial(describe.outside, self.config, url))
        if url.external:
            self.external[target] = url
            return Skip.UNCHECKED
        landing = self.resolver.follow(url)
        if landing.loop:
            return self._loop(landing)
        if landing.last_hop is not None and self.ignore.match_url(landing.url):
            return Skip.IGNORED
        if not landing.arrives:
            return self._dead(url, landing)
        return self._anchor_fault(url, landing) or self._remark(url, landing)

    def _answers_for_itself(self, hop: Hop | None) -> bool:
        """A rule's target is the plan's to judge, and a refresh is a link of its page. Nobody judges other hops."""
        if hop is None or hop.file is None:
            return hop is not None and hop.rule is not None
        return not hop.by_section and self.site.page(hop.file).refresh is not None

    def _dead(self, url: Url, landing: Landing) -> Fault | None:
        if self._answers_for_itself(landing.last_hop):
            return None
        dead = _old_url(url, landing)
        tell = partial(describe.dead_end, self.config, self.resolver, dead)
        if landing.last_hop is None:
            tell = partial(describe.dead, self.site, dead)
        return self.fault("broken-link", (file_for(url.path), dead.fragment), dead, tell)

    def _anchor_fault(self, url: Url, landing: Landing) -> Fault | None:
        if landing.file is None or self._answers_for_itself(landing.fragment_hop):
            return None
        lost_at = None if landing.fragment_hop else landing.fragment_lost_at
        file, fragment = lost_at or landing.file, landing.url.fragment
        if self.site.has_anchor(file, fragment):
            return None
        shown = Url(url.path, fragment=fragment) if lost_at else landing.url._replace(query="")
        tell = partial(describe.no_anchor, self.config, self.resolver, url)
        return self.fault("broken-fragment", (file, decode(fragment)), shown, tell)

    def _remark(self, url: Url, landing: Landing) -> Fault | None:
        """What there is to say about a link that works."""
        if landing.last_hop is None:
            if self._omission and (name := self._omission.names.match(landing.file or "")):
                left_out = Url(name[0])
                return self.fault(
                    "unpublished-file", left_out, left_out, partial(describe.unpublished, self._omission, left_out)
                )
            return None
        moved = _old_url(url, landing)
        tell = partial(describe.redirected, self.config, self.resolver, moved)
        return self.fault("link-through-redirect", (file_for(url.path), moved.fragment), moved, tell)

    def _loop(self, landing: Landing) -> Fault | None:
        """A loop with a rule in it is the plan's to report."""
        if id(landing.loop) not in self._loops:
            fault = None
            if not any(hop.rule for hop in landing.loop):
                first = min(hop.url.path for hop in landing.loop)
                tell = partial(describe.loop, self.config, self.site, landing.loop)
                fault = self.fault("redirect-loop", first, Url(first), tell)
            self._loops[id(landing.loop)] = fault
        return self._loops[id(landing.loop)]
