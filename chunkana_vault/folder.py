"""Finding and reading the notes of a vault. Nothing here writes."""

import os
import stat
import time
from pathlib import Path

from chunkana.cli.terminal import display_name
from chunkana.tools import MARKDOWN_SUFFIXES, StrPath, markdown_files
from chunkana_vault.errors import VaultError

_CLOCK_STEP = 2 * 10**9  # nanoseconds; the coarsest that file systems keep


def list_notes(root: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each note's path by its source, and each folder that can't be listed with the reason."""
    errors: list[OSError] = []
    start = len(os.path.join(root, ""))
    notes = {_source(path[start:]): path for path in markdown_files(root, errors.append)}
    for error in errors:
        if Path(error.filename) == root:
            raise VaultError(f"{display_name(root)}: {error.strerror}")
    return notes, {_source(error.filename[start:]) + "/": error.strerror or "" for error in errors}


def locate(root: Path, path: StrPath) -> tuple[str, str]:
    """The source and path of one note, given relative to the vault or in full."""
    given = root / path
    full = given.parent.resolve() / given.name
    if not _is_note(root, full):
        raise VaultError(f"{display_name(path)} is not a Markdown note in the vault, outside its dot folders")
    return _source(str(full.relative_to(root))), str(full)


def signature(root: Path, path: str) -> str | None:
    """What changes whenever a file does. None for what is no note after all, such as a link out of the vault."""
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        if not _is_note(root, Path(os.path.realpath(path))):
            return None
        status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        return None
    if abs(time.time_ns() - status.st_mtime_ns) < _CLOCK_STEP:
        return ""  # it could change again without a trace, so it is read again next time
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _is_note(root: Path, path: Path) -> bool:
    is_inside = path.is_relative_to(root) and not any(part.startswith(".") for part in path.relative_to(root).parts)
    return is_inside and path.name.lower().endswith(MARKDOWN_SUFFIXES)


def _source(relative: str) -> str:
    """Bytes that are not UTF-8 are spelt out, so that two such names stay two."""
    return os.fsencode(relative).decode(errors="backslashreplace").replace(os.sep, "/")
