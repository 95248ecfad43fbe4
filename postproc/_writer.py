"""The only module that changes files. Each one is replaced whole, or not at all."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from postproc._findings import Error

# What a killed run may leave behind, and the next one clears away.
LEFTOVER = re.compile(r"\.postproc-[0-9a-f]{16}\.tmp")


class Write(NamedTuple):
    path: str
    # None removes the file.
    content: bytes | None
    # The file holds work that cannot be generated again, so it must survive a power cut too.
    precious: bool = False


def write_file(path: Path, content: bytes) -> None:
    """Replace a file that the user named. A link to it stays a link."""
    if path.exists() and not path.is_file():
        raise Error(f"cannot write {path}: it is not an ordinary file")
    carry_out([Write(os.path.realpath(path), content, precious=True)])


def carry_out(writes: Iterable[Write], site: Path | None = None) -> None:
    """Do the writes in order. Folders of `site` that a removal empties are removed too."""
    for write in writes:
        try:
            if write.content is None:
                _remove(Path(write.path), site)
            else:
                _replace(write.path, write.content, write.precious)
        except OSError as problem:
            raise Error(f"cannot write {write.path}: {problem.strerror}; mend that and run again") from None
        except UnicodeEncodeError:
            raise Error(f"cannot write {write.path} in this locale; set PYTHONUTF8=1 and run again") from None


def _remove(path: Path, site: Path | None) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents:
            if site not in folder.parents:
                break
            folder.rmdir()


def _replace(path: str, content: bytes, precious: bool) -> None:
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        os.makedirs(folder)
    temporary = os.path.join(folder, f".postproc-{os.urandom(8).hex()}.tmp")
    try:
        # Not `tempfile`, whose mode 0600 would hide the page from the web server.
        with open(temporary, "xb") as stream:
            stream.write(content)
            if precious:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
