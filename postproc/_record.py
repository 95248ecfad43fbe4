"""The record of what postproc wrote into files that cannot hold a mark."""

import json
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from postproc._findings import Error
from postproc._text import decode, read_bytes

RECORD_NAME = ".postproc.json"
VERSION = 1

# By section ("outputs"), then by file from the record's folder: digests of what postproc wrote there.
Record = Mapping[str, Mapping[str, list[str]]]


class StoredRecord(NamedTuple):
    """A folder's record as it was read."""

    sections: Record = MappingProxyType({})
    # The file's bytes, or None if there is no file.
    saved: bytes | None = None


def digest(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()[:32]


def read_record(folder: Path) -> StoredRecord:
    path = folder / RECORD_NAME
    if not path.is_file():
        return StoredRecord()
    saved = read_bytes(path)
    try:
        content = json.loads(decode(saved, path))
        if (version := content.pop("version")) != VERSION:
            raise Error(f"{path} has version {version!r}, and this postproc reads {VERSION}; upgrade postproc")
        sections = {
            section: {file: [str(item) for item in digests] for file, digests in files.items()}
            for section, files in content.items()
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Error(f"{path} is damaged; delete it, along with the files that postproc wrote") from None
    return StoredRecord(sections, saved)


def merge_records(old: Record, new: Record) -> Record:
    """A record that holds while a run is half done, whichever of its writes have happened."""
    merged: dict[str, dict[str, list[str]]] = {}
    for record in (old, new):
        for section, files in record.items():
            for file, digests in files.items():
                known = merged.setdefault(section, {})
                known[file] = sorted({*known.get(file, ()), *digests})
    return merged


def render_record(record: Record) -> bytes | None:
    """None when there is nothing to record."""
    sections = {section: dict(sorted(files.items())) for section, files in sorted(record.items()) if files}
    return (json.dumps({"version": VERSION, **sections}, indent=1) + "\n").encode() if sections else None
