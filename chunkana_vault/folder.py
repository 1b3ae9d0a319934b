"""Finding and reading the notes of a vault. Nothing here writes."""

import json
import os
import re
import stat
import time
from collections.abc import Callable, Sequence
from fnmatch import translate
from pathlib import Path

from chunkana.cli.terminal import display_name
from chunkana.tools import MARKDOWN_SUFFIXES, StrPath, markdown_files
from chunkana_vault.errors import VaultError

IsIgnored = Callable[[str], bool]  # of a source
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


def exists(root: Path, source: str) -> bool:
    return os.path.exists(os.path.join(root, source)) or "\\x" in source  # a name that isn't UTF-8 is only spelt out


def is_mounted(root: Path) -> bool:
    """A folder that is gone or wholly empty says nothing about its notes."""
    return root.is_dir() and any(root.iterdir())


def prefix(root: Path, folder: str) -> str:
    """What the sources of a folder's notes start with."""
    path = Path(folder)
    path = path.relative_to(root) if path.is_relative_to(root) else path
    return "".join(f"{part}/" for part in path.parts if part != path.anchor)


def ignoring(root: Path, patterns: Sequence[str]) -> IsIgnored:
    """By the patterns, each for a path or any name in it, and by Obsidian's "Excluded files"."""
    globs = re.compile("|".join(translate(pattern.strip("/")) for pattern in patterns) or "(?!)")
    excluded = _excluded_in_obsidian(root)

    def matches(source: str) -> bool:
        parts = source.split("/") if patterns else []
        paths = ["/".join(parts[:count]) for count in range(2, len(parts) + 1)]
        return any(map(globs.match, parts + paths)) or any(pattern.search(source) for pattern in excluded)

    def is_ignored(source: str) -> bool:
        """A link to an ignored note would give its text away."""
        if not (patterns or excluded):
            return False
        path = os.path.join(root, source)
        if os.path.islink(path) and (target := Path(os.path.realpath(path))).is_relative_to(root):
            return matches(source) or matches(_source(str(target.relative_to(root))))
        return matches(source)

    return is_ignored


def _excluded_in_obsidian(root: Path) -> list[re.Pattern[str]]:
    """Each is the start of a path, or a regular expression between slashes. Skipping a bad one would leak notes."""
    path = root / ".obsidian" / "app.json"
    try:
        filters = json.loads(path.read_bytes() or b"{}").get("userIgnoreFilters") or [] if path.is_file() else []
        return [
            re.compile(
                text[1:-1] if len(text) > 2 and text[0] == text[-1] == "/" else "^" + re.escape(text), re.IGNORECASE
            )
            for text in filters
            if text.strip()
        ]
    except (OSError, ValueError, AttributeError, re.error) as error:
        raise VaultError(f"the excluded files in {display_name(path)} can't be read: {error}") from error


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
