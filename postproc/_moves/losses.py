"""Compare two releases, and say what was lost."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from postproc._findings import Finding, Location, Suggestion
from postproc._moves.fragments import lost_fragments
from postproc._moves.urls import Loss, find_moves, propose
from postproc._patterns import Globs
from postproc._releases.model import Entry
from postproc._resolver import Resolver
from postproc._urls import Url, decode, file_for, is_page, readable


class Comparison:
    """Two releases. What is lost depends on the redirects too, so each question takes a resolver."""

    def __init__(self, old: Mapping[str, Entry], new: Mapping[str, Entry], ignore: Globs, resolver: Resolver) -> None:
        self.old = old
        self.new = new
        self._ignore = ignore
        self._moves = cache(lambda: find_moves(old, new, resolver))
        pages = [file for file in new if is_page(file)]
        self._has_folder_urls = 2 * sum(file.endswith("/index.html") for file in pages) > len(pages)

    def is_ignored(self, url: Url) -> bool:
        file = file_for(url.path)
        spellings = [url.path, file]
        if file.endswith("/index.html"):
            spellings += (file.removesuffix("index.html"), file.removesuffix("/index.html"))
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
        if self._has_folder_urls and not target.external and target.path.endswith("/index.html"):
            target = target._replace(path=target.path.removesuffix("index.html"))
        return str(target)

    def findings(
        self, losses: Iterable[Loss], place_of: Callable[[str], Location], declared: Resolver
    ) -> Iterator[Finding]:
        for url, proposal in losses:
            suggestion = proposal and Suggestion(self.spell(proposal.to), proposal.confident, proposal.reason)
            landing = declared.follow(url)
            cure = _cure(url, suggestion)
            if url.fragment:
                code = "lost-fragment"
                message = f"{Url(url.path)} has lost the anchor #{readable(decode(url.fragment))}"
            elif landing.arrives:
                code, message = "lost-url", f"{url} has a rule, but this host cannot redirect it"
                cure = "set [site] host to a host with redirects of its own, or keep a copy of the file"
            elif landing.last_hop is not None and not landing.loop:
                code, message = "lost-url", f"{url} redirects to {landing.url}, which is not in the site"
            else:
                code, message = "lost-url", f"{url} leads nowhere now"
            place = self.old[url.path].listed_at or place_of(url.path)
            yield Finding(code, message, (place,), help=cure, url=str(url), suggestion=suggestion)


def _cure(url: Url, suggestion: Suggestion | None) -> str:
    if suggestion is None:
        return "add a redirect; or, if it was removed on purpose, list it under [diff] ignore"
    if suggestion.confident:
        return f"it moved to {suggestion.to} ({suggestion.reason}); --write adds the rule"
    return f'perhaps {suggestion.to} ({suggestion.reason}); if so, add "{url}" = "{suggestion.to}"'
