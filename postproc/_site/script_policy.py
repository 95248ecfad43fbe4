"""Whether a page's Content-Security-Policy lets postproc's scripts run."""

from collections.abc import Sequence

from postproc._site import html

# What a policy must list to allow the script for sections, and the one for queries.
SCRIPT_HASH = "sha256-WHJGUxs9pVJBtEQXfRNWL18Jy9IRp0kHD0GhL4fg+ow="
QUERY_SCRIPT_HASH = "sha256-WJo8PNDQDY6G7eFUUBYHrhBNqjT/5YxZ2WSh+/Jx1Ow="


def policy_blocks_script(page: bytes, script_hash: str) -> bool:
    for meta in html.parse(page).select('head > meta[http-equiv="content-security-policy" i]'):
        listed = [words for directive in (meta.attr("content") or "").split(";") if (words := directive.split())]
        # Of two directives with one name, the first counts.
        directives = {name.lower(): sources for name, *sources in reversed(listed)}
        names = [name for name in ("script-src-elem", "script-src", "default-src") if name in directives]
        if names and not _allows_script(directives[names[0]], script_hash):
            return True
    return False


def _allows_script(sources: Sequence[str], script_hash: str) -> bool:
    if f"'{script_hash}'" in sources:
        return True
    # Any of these turns 'unsafe-inline' off.
    is_strict = any(source.startswith(("'sha", "'nonce-", "'strict-dynamic'")) for source in sources)
    return "'unsafe-inline'" in sources and not is_strict
