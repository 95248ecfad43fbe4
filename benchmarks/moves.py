"""How often `diff` is right about real reorganisations. Usage: moves.py FOLDER [--misses]

FOLDER holds NAME/old and NAME/new for each pairs/NAME.tsv. pairs/README.md says where they come from.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import postproc

LABELS = Path(__file__).with_name("pairs")
REMOVED = "-"


def place(url: str) -> tuple[str, str]:
    """The file and the anchor, however the URL spells them."""
    path, _, anchor = url.removeprefix("./").partition("#")
    return (f"{path}index.html" if path[-1:] in ("", "/") else path), anchor


def losses(pair: Path, rules: dict[str, str]) -> dict[tuple[str, str], postproc.Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "redirects.toml")
        lines = [f"{json.dumps(old)} = {json.dumps(new)}" for old, new in rules.items()]
        config.write_text("\n".join(["[redirects]", *lines]))
        report = postproc.diff(pair / "old", pair / "new", config=config)
    return {place(finding.url): finding for finding in report.findings if finding.code.startswith("lost-")}


def is_right(site: Path, old: str, label: str, offer: str) -> bool:
    (file, anchor), (offered_file, offered_anchor) = place(label), place(offer)
    if file != offered_file:
        return False
    if "#" not in old or anchor == offered_anchor:
        return True
    # A page's bare URL reaches its first section.
    first_section = re.search(r'<section [^>]*id="([^"]+)"', (site / file).read_text("utf-8"))
    return not offered_anchor and first_section is not None and first_section[1] == anchor


def score(pair: Path, labels: dict[str, str], rules: dict[str, str], *, show_misses: bool) -> Counter[str]:
    found = losses(pair, rules)
    tally: Counter[str] = Counter()
    for old, label in labels.items():
        finding = found.get(place(old))
        offers = [offer for offer in (finding.suggestion, *finding.alternatives) if offer] if finding else []
        right = [is_right(pair / "new", old, label, offer.to) for offer in offers]
        is_confident = bool(offers) and offers[0].confident
        tally.update(moved=label != REMOVED, first=any(right[:1]), three=any(right))
        tally.update(sure=is_confident and right[0], wrong=is_confident and not right[0])
        if show_misses and not any(right[:1]) and (label != REMOVED or is_confident):
            print(f"  {old} is {label}, not {[offer.to for offer in offers]}")
    return tally


def show(name: str, tally: Counter[str]) -> None:
    if moved := tally["moved"]:
        sure, first, three = (f"{tally[key] / moved:6.1%}" for key in ("sure", "first", "three"))
        print(f"{name:20} {moved:5d} {sure:>9} {tally['wrong']:6d} {first:>7} {three:>9}")


def main(folder: Path, *, show_misses: bool) -> None:
    print(f"{'':20} moved confident  wrong   first  in three")
    totals: dict[str, Counter[str]] = {"pages": Counter(), "anchors": Counter()}
    for file in sorted(LABELS.glob("*.tsv")):
        labels = dict(line.split("\t") for line in file.read_text("utf-8").splitlines())
        pages = {old: new for old, new in labels.items() if "#" not in old}
        anchors = {old: new for old, new in labels.items() if "#" in old}
        # Anchors are scored once the pages have their right rules, so that one miss does not count twice.
        page_rules = {old: place(new)[0] for old, new in pages.items() if new != REMOVED}
        for kind, wanted, rules in (("pages", pages, {}), ("anchors", anchors, page_rules)):
            if wanted:
                tally = score(folder / file.stem, wanted, rules, show_misses=show_misses)
                totals[kind].update(tally)
                show(f"{file.stem} {kind}", tally)
    for kind, tally in totals.items():
        show(f"all {kind}", tally)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), show_misses="--misses" in sys.argv)
