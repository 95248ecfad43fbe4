"""Compare two releases, and say what was lost."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from postproc._findings import Finding, Location, Suggestion
from postproc._moves.fragments import lost_fragments
from postproc._moves.urls import Loss, find_moves, propose
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._releases.model import ReleaseEntry
from postproc._served.resolver import Resolver
from postproc._urls import Url, decode, file_for, paths_for, readable


class Comparison:
    """Two releases. What is lost depends on the redirects too, so each question takes a resolver."""

    def __init__(
        self, old: Mapping[str, ReleaseEntry], new: Mapping[str, ReleaseEntry], ignore: Globs, plan: Plan
    ) -> None:
        self.old = old
        self.new = new
        self._ignore = ignore
        self._served = plan.served
        self._moves = cache(lambda: find_moves(old, new, plan.resolver))

    def is_ignored(self, url: Url) -> bool:
        spellings = [url.path, *paths_for(file_for(url.path))]
        return bool(self._ignore) and any(self._ignore.match_url(url._replace(path=path)) for path in spellings)

    def lost_urls(self, resolver: Resolver) -> list[Loss]:
        return [
            Loss(Url(path), propose(path, entry, self._moves(), resolver))
            for path, entry in self.old.items()
            if not resolver.follow(Url(path)).arrives and not self.is_ignored(Url(path))
        ]

    def lost_fragments(self, resolver: Resolver) -> list[Loss]:
        losses = lost_fragments(self.old, self.new, self._moves, resolver)
        return [loss for loss in losses if not self.is_ignored(loss.url)]

    def spell(self, target: Url) -> str:
        """A target as a rule names it, and as the site's own links do."""
        if target.above_root:
            return f"/{target}"
        return str(target if target.external else target._replace(path=self._served.published_path(target.path)))

    def findings(
        self, losses: Iterable[Loss], place_of: Callable[[str], Location], declared: Resolver
    ) -> Iterator[Finding]:
        for url, proposal in losses:
            suggestion = proposal and Suggestion(self.spell(proposal.to), proposal.confident, proposal.reason)
            landing = declared.follow(url)
            hint = _hint(url, suggestion)
            if url.fragment:
                code = "lost-fragment"
                message = f"{Url(url.path)} has lost the anchor #{readable(decode(url.fragment))}"
            elif landing.arrives:
                code, message = "lost-url", f"{url} has a rule, but this host cannot redirect it"
                hint = "set [site] host to a host with redirects of its own, or keep a copy of the file"
            elif landing.last_hop is not None and not landing.loop:
                code, message = "lost-url", f"{url} redirects to {landing.url}, which is not in the site"
            else:
                code, message = "lost-url", f"{url} leads nowhere now"
            place = self.old[url.path].listed_at or place_of(url.path)
            yield Finding(code, message, (place,), help=hint, url=str(url), suggestion=suggestion)


def _hint(url: Url, suggestion: Suggestion | None) -> str:
    if suggestion is None:
        return "add a redirect; or, if it was removed on purpose, list it under [diff] ignore"
    if suggestion.confident:
        return f"it moved to {suggestion.to} ({suggestion.reason}); --write adds the rule"
    return f'perhaps {suggestion.to} ({suggestion.reason}); if so, add "{url}" = "{suggestion.to}"'
