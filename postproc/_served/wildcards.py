"""The config's patterns that the host matches by itself."""

from collections.abc import Sequence

from postproc._config.model import PatternRule, Rule
from postproc._patterns import PatternIndex


class Wildcards:
    """Makes the rule for a path when it is asked for, since nobody knows all the old URLs of these patterns."""

    def __init__(
        self, patterns: Sequence[PatternRule] = (), *, beat_pages: bool = False, match_folders: bool = False
    ) -> None:
        self.patterns = patterns
        # Whether the host answers with them before it looks for one of postproc's redirect pages.
        self.beat_pages = beat_pages
        # Whether `blog/*` also answers `blog/`.
        self._match_folders = match_folders
        self._index = PatternIndex((pattern.source.path, pattern) for pattern in patterns)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def rule_for(self, path: str) -> Rule | None:
        for pattern in self._index.candidates(path):
            if path == pattern.source.path.folder and not self._match_folders:
                continue
            for values in pattern.source.path.readings(path):
                return Rule(pattern.source.fill(values), pattern.target.fill(values), pattern.entry, by_wildcard=True)
        return None
