"""Compare what should be in the site with what is there, and list the writes that close the gap."""

import os
from dataclasses import replace
from typing import NamedTuple

from postproc._config.model import Config
from postproc._findings import Change, Error, invalid
from postproc._hosts.dialect import NativeRule
from postproc._hosts.host_file import HostFile, abandoned_host_files, with_host_rules
from postproc._redirects.plan import Plan
from postproc._render.pages import render_files, root_of, section_hrefs
from postproc._render.script import script_element
from postproc._render.splice import insert, remove_snippet
from postproc._site.record import RECORD_NAME, Record, digest, merge_records, render_record
from postproc._site.site import Site
from postproc._writer import Write


class Changes(NamedTuple):
    writes: list[Write]
    listed: list[Change]
    notes: tuple[str, ...] = ()


def plan_changes(config: Config, site: Site, plan: Plan) -> Changes:
    listing = site.listing
    # The plan's host has the settings that its own file gives.
    config = replace(config, host=plan.resolver.host)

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

    digests = {file: [digest(content)] for file, content in outputs.items()}
    # By path: each record as it is, and as it will be.
    site_record = listing.on_disk(RECORD_NAME)
    records: dict[str, tuple[Record, Record]] = {site_record: (site.record, {**site.record, "outputs": digests})}
    host_changes = Changes([], [])
    delivery = plan.delivery
    host_files: list[tuple[HostFile, list[NativeRule]]] = [(file, []) for file in abandoned_host_files(config, site)]
    host_files += [(delivery.host_file, delivery.native)] if delivery.host_file else []
    for host_file, rules in host_files:
        if host_file.fault is not None:
            raise invalid([host_file.fault])
        content, ours = host_file.render(rules)
        _add_host_file(host_changes, host_file, content)
        if ours:
            path = site_record if host_file.in_site else str(host_file.path.parent / RECORD_NAME)
            old, new = records.get(path, (host_file.record, host_file.record))
            records[path] = old, with_host_rules(new, ours)

    last_writes = []
    for path, (old, new) in records.items():
        on_disk, meanwhile, final = map(render_record, (old, merge_records(old, new), new))
        if meanwhile != on_disk:
            changes.writes.append(Write(path, meanwhile, precious=True))
        if final != meanwhile:
            last_writes.append(Write(path, final, precious=True))
        if path != site_record and final != on_disk:
            host_changes.listed.append(_change(path, on_disk, final))
    for file, content in sorted(wanted.items()):
        if content != current(file):
            changes.writes.append(Write(listing.on_disk(file), content, precious=file in edited))
            changes.listed.append(Change("update" if file in listing.files else "create", listing.on_disk(file)))
    notes = delivery.host_file.advice(config.base) if delivery.host_file and host_changes.listed else ()
    return Changes(changes.writes + host_changes.writes + last_writes, changes.listed + host_changes.listed, notes)


def _change(path: str, old: bytes | None, new: bytes | None) -> Change:
    return Change("remove" if new is None else "create" if old is None else "update", path)


def _add_host_file(changes: Changes, host_file: HostFile, content: bytes | None) -> None:
    if content != host_file.current:
        path = str(host_file.path)
        changes.listed.append(_change(path, host_file.current, content))
        # Outside the site, a link to the file stays a link.
        changes.writes.append(Write(path if host_file.in_site else os.path.realpath(path), content, precious=True))
