"""The section that a page became when it was merged into another."""

from postproc._moves.evidence import Candidate
from postproc._moves.releases import Releases
from postproc._moves.wording import Wording
from postproc._releases.model import Section
from postproc._suggest import page_name

# A heading or an anchor names the page if it has this much in common with its title or its file name.
_NAMES_IT = 0.6


def section_for(old: str, candidate: Candidate, releases: Releases) -> Section | None:
    """None if visitors belong at the top: the page is still the old one, or nothing tells where its text starts."""
    before, entry = releases.old_pages[old], releases.new[candidate.to.path]
    if before.title == releases.new_pages[candidate.to.path].title:
        return None
    sections = [section for section in entry.sections if not section.is_title and not section.is_definition]
    sample = set(before.triples)
    held = sample.intersection(releases.new_pages[candidate.to.path].triples)

    overlap = Wording().overlap

    def naming(section: Section) -> float:
        return max(overlap(before.title, section.label), *(overlap(page_name(old), name) for name in section.ids))

    named = max(sections, key=naming, default=None)
    if named is not None and naming(named) >= _NAMES_IT and _lies_from(named, sections, held):
        return named
    first = next((section for section in sections if len(held.intersection(section.triples)) > 1), None)
    is_merged = 2 * len(held) >= len(sample) and 2 * releases.new_pages[candidate.to.path].size >= 3 * before.size
    return first if first is not None and is_merged and _lies_from(first, sections, held) else None


def _lies_from(start: Section, sections: list[Section], held: set[int]) -> bool:
    """Whether a visitor who starts at this section skips hardly any of the old text."""
    later = sections[sections.index(start) :]
    skipped = held.difference(*(section.triples for section in later))
    return 4 * len(skipped) <= len(held)
