"""Compare what should be in the site with what is there, and list the writes that close the gap."""

from typing import NamedTuple

from postproc._config.model import Config
from postproc._findings import Change, Error
from postproc._redirects.plan import Plan
from postproc._render.pages import render_files, root_of, section_hrefs
from postproc._render.script import script_element
from postproc._render.splice import insert, remove_snippet
from postproc._site.record import RECORD_NAME, digest, merge_records, render_record
from postproc._site.site import Site
from postproc._writer import Write


class Changes(NamedTuple):
    writes: list[Write]
    listed: list[Change]


def plan_changes(config: Config, site: Site, plan: Plan) -> Changes:
    listing = site.listing

    def current(file: str) -> bytes | None:
        try:
            return site.read(file) if file in listing.files else None
        except OSError as problem:
            raise Error(f"cannot read {listing.on_disk(file)}: {problem.strerror}") from None

    def physical(file: str) -> str:
        return listing.physical(file) or file

    pages, outputs = render_files(config, site, plan)
    wanted = {physical(file): content for file, content in pages.items()} | outputs
    stale = {physical(file) for file in site.own_pages | site.own_outputs} - wanted.keys()
    snippets = {physical(page.file): page for page in plan.delivery.pages if page.exists}
    edited = {physical(file) for file in site.snippet_pages} | snippets.keys()
    for file in edited:
        root = root_of(site, file)
        content: bytes | None = remove_snippet(current(file) or b"", root)
        if file in snippets and content is not None:
            content = insert(content, script_element(root, None, section_hrefs(config, snippets[file])), root)
        if content is None:
            raise Error(f"{listing.on_disk(file)} has no place where a script would run; remove its section rules")
        wanted[file] = content

    # Removals come first: they make room, and a stale page may stand where a folder must go.
    changes = Changes([Write(listing.on_disk(file), None) for file in listing.leftovers], [])
    for file in sorted(stale):
        changes.writes.append(Write(listing.on_disk(file), None))
        changes.listed.append(Change("remove", listing.on_disk(file)))

    record = {**site.record, "outputs": {file: [digest(content)] for file, content in outputs.items()}}
    on_disk, meanwhile, final = map(render_record, (site.record, merge_records(site.record, record), record))
    if meanwhile != on_disk:
        changes.writes.append(Write(listing.on_disk(RECORD_NAME), meanwhile, precious=True))
    for file, content in sorted(wanted.items()):
        if content != current(file):
            changes.writes.append(Write(listing.on_disk(file), content, precious=file in edited))
            changes.listed.append(Change("update" if file in listing.files else "create", listing.on_disk(file)))
    if final != meanwhile:
        changes.writes.append(Write(listing.on_disk(RECORD_NAME), final, precious=True))
    return changes
