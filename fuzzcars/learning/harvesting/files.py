"""The files of a source tree that may hold inputs, the likeliest first."""

import itertools
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fuzzcars.core.target import Build
from fuzzcars.corpus.folder import CampaignFolder

_MAX_ENTRIES = 60_000
_MAX_FILES_PER_FOLDER = 1500
_MAX_BYTES_READ = 1 << 20

# What other fuzzers found would be credited to this one, and may be known to crash the target.
_FUZZED = re.compile(
    r"fuzz|crash|corpus|corpora|^(?:findings|queue|hangs|pocs?)$|^(?:leak|oom|timeout)-", re.I
)
_FOREIGN = re.compile(r"^\.|^(?:node_modules|site-packages|__pycache__|venv|CMakeFiles)$")
# What is harvested ends up in a corpus that people share.
_PRIVATE = re.compile(r"secret|credential|passw|\.(?:pem|key|env)$", re.I)
_USELESS = re.compile(r"\.(?:o|a|so|pyc|lo|la|m4|am|in|cmake|lock)$")
_TESTS = re.compile(r"test|spec|sample|example|fixture|demo|bench", re.I)
_DOCS = re.compile(r"doc|manual|readme|tutorial|guide|\.(?:md|rst|html?)$", re.I)
_CODE = re.compile(r"\.(?:c|cc|cpp|h|py)$")
_RESULTS = re.compile(r"output|result|expected", re.I)


def harvest_roots(build: Build) -> list[Path]:
    """The folders of the target's own project. The one from which an installed package is fuzzed is none."""
    folder = Path(build.target.folder)
    if build.library:
        roots = [Path(build.source_root or folder)]
    else:
        roots = [Path(path) for _, path in build.python_code if Path(path).is_dir()]
        is_project = any(
            Path(path) in (folder / name, folder / "src" / name) for name, path in build.python_code
        )
        roots += [folder] * is_project
    return [root for root in roots if not Path.home().is_relative_to(root)]


def candidate_files(roots: Sequence[Path]) -> Iterator[tuple[Path, float]]:
    """Each with its promise, up to 1. Links are not followed, and a huge tree is seen only in part."""
    folders = deque((root, root) for root in dict.fromkeys(roots))
    visited: set[Path] = set()
    entries_left = _MAX_ENTRIES
    while folders and entries_left > 0:
        root, folder = folders.popleft()
        if folder in visited or (folder != root and _is_made_by_tools(folder)):
            continue
        visited.add(folder)
        entries: list[os.DirEntry[str]] = []
        with suppress(OSError), os.scandir(folder) as listing:
            entries = sorted(itertools.islice(listing, _MAX_FILES_PER_FOLDER), key=lambda entry: entry.name)
        entries_left -= len(entries)
        for entry in entries:
            if any(kind.search(entry.name) for kind in (_FUZZED, _FOREIGN, _PRIVATE, _USELESS)):
                continue
            path = Path(entry.path)
            promise = _promise(str(path.relative_to(root)))
            if entry.is_file(follow_symlinks=False) and promise:
                yield path, promise
            elif entry.is_dir(follow_symlinks=False):
                (folders.appendleft if promise == 1 else folders.append)((root, path))


def read_start(path: Path) -> str:
    """Up to a mebibyte. Any bytes survive a round trip through `surrogateescape`."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(_MAX_BYTES_READ).decode(errors="surrogateescape")
    return ""


def _is_made_by_tools(folder: Path) -> bool:
    campaign = CampaignFolder(folder)
    return any(map(os.path.exists, (campaign.record, campaign.comparison, folder / "pyvenv.cfg")))


def _promise(name: str) -> float:
    """0 for a file that is no test, sample, doc or code: it may be the user's own data."""
    if _TESTS.search(name):
        return 0.3 if _RESULTS.search(name) else 1
    return 0.4 if _DOCS.search(name) else 0.05 if _CODE.search(name) else 0
