"""Any server that sends the files as they are. This is the host where none is named."""

from dataclasses import replace
from typing import TYPE_CHECKING

from postproc._hosts.model import FollowedFile, Host

if TYPE_CHECKING:
    from postproc._hosts.rule_language import RuleLanguage


def _any_redirects_file() -> "RuleLanguage":
    """A `_redirects` in the site is meant for some host. They differ on whether a rule beats a file, so none does."""
    from postproc._hosts import netlify

    return replace(netlify.RULES, file_wins="always", further_files={})


HOST = Host(
    "plain", "the server", settings=("clean_urls",), followed_file=FollowedFile("_redirects", _any_redirects_file)
)
