"""A target's [library]: fetched or copied into the cache, and configured there."""

import os
import platform
import shlex
import shutil
import sys
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.progress import Progress
from fuzzcars.core.target import Library
from fuzzcars.targets import toolchain
from fuzzcars.targets.cache import cached_folder, digest, file_digest
from fuzzcars.targets.process_group import run

if TYPE_CHECKING or sys.version_info >= (3, 11, 4):
    import tarfile
else:  # Debian 12's own Python, whose tarfile has no filter to keep an archive inside its folder
    from backports import tarfile

_USE_SOURCE = "Check the network, or pass a folder or an archive with --source PATH."
_NETWORK_TIMEOUT = 30
_KEYRINGS = [f"/usr/share/keyrings/{name}-archive-keyring.gpg" for name in ("debian", "ubuntu")]


class Source(NamedTuple):
    root: Path
    version: str


def configured_source(name: str, library: Library, progress: Progress) -> Source:
    def fill(folder: Path) -> None:
        progress.update(f"Fetching the source of {name}")
        download, root = folder / "download", folder / "source"
        download.mkdir()
        origin = _fetch(library, download, root, progress)
        shutil.rmtree(download)
        progress.update(f"Configuring {name}")
        version = _configure(name, library, root)
        (folder / "version").write_text(f"{version} ({origin})" if version else origin, "utf-8")

    content = _content_digest(Path(library.path)) if library.path else None
    entry = cached_folder(f"sources/{name}-{digest(library, content)}", fill, progress)
    return Source(entry / "source", (entry / "version").read_text("utf-8"))


def _content_digest(path: Path) -> str:
    return digest([(file, file_digest(file)) for file in list_inputs([path])])


def _fetch(library: Library, download: Path, root: Path, progress: Progress) -> str:
    """Put the source at `root`, and say where it came from."""
    if library.path:
        path = Path(library.path)
        if path.is_dir():
            _copy(path, root)
        else:
            _unpack(path, download, root)
        return f"from {path.name}"
    if library.package:
        try:
            return _fetch_package(library.package, download, root)
        except BrokenRunError as error:
            if not library.url:
                raise
            progress.note(f"{error.cause} Taking the upstream release.")
    _unpack(_fetch_release(library.url or "", library.sha256 or "", download), download, root)
    return "upstream release"


def _copy(folder: Path, root: Path) -> None:
    def left_out(parent: str, names: list[str]) -> list[str]:
        paths = [Path(parent, name) for name in names]
        # Not a dangling link, and not the cache, which a CI job may keep inside its checkout.
        return [p.name for p in paths if p.name == ".git" or not p.exists() or root.is_relative_to(p)]

    # Links are followed, so that configuring cannot write through one into the user's folder.
    shutil.copytree(folder, root, ignore=left_out)
    run(["chmod", "-R", "u+w", root])


def _unpack(archive: Path, download: Path, root: Path) -> None:
    unpacked = download / "unpacked"
    try:
        if archive.suffix == ".zip":
            shutil.unpack_archive(archive, unpacked)
            run(["chmod", "-R", "u+x", unpacked])  # unpacking a zip file drops the modes of its scripts
        else:
            with tarfile.open(archive) as members:
                members.extractall(unpacked, filter="data")
    except (shutil.ReadError, tarfile.TarError, BadZipFile, EOFError) as error:
        raise InputError(f"Cannot unpack {archive.name}: {error}", "Give a tar or zip archive.") from error
    top = list(unpacked.glob("*"))
    if not top:
        raise InputError(f"{archive.name} is empty.")
    (top[0] if len(top) == 1 and top[0].is_dir() else unpacked).rename(root)


def _fetch_release(url: str, sha256: str, download: Path) -> Path:
    archive = download / Path(url).name
    try:
        with urllib.request.urlopen(url, timeout=_NETWORK_TIMEOUT) as reply, archive.open("wb") as file:
            shutil.copyfileobj(reply, file)
    except (OSError, HTTPException, ValueError) as error:
        raise BrokenRunError(f"Cannot download {url}: {error}.", _USE_SOURCE) from error
    if (found := file_digest(archive)) != sha256.lower():
        raise BrokenRunError(f"The SHA-256 of {url} is {found}, not {sha256}. It was not used.", _USE_SOURCE)
    return archive


def _fetch_package(package: str, download: Path, root: Path) -> str:
    """The distribution's source with its patches. apt keeps its state in `download`, and needs no root."""
    if not toolchain.is_installed("apt-get"):
        raise BrokenRunError("This machine has no apt.", _USE_SOURCE)
    toolchain.require("dpkg-source")
    release = platform.freedesktop_os_release()
    (download / "lists/partial").mkdir(parents=True)
    (download / "sources.list").write_text(_source_repositories(release), "utf-8")
    # The system's hooks would refresh or clean the system's caches.
    (download / "apt.conf").write_text("#clear APT::Update;\n", "utf-8")
    settings = {
        "Dir::Etc::SourceList": download / "sources.list",
        "Dir::Etc::SourceParts": os.devnull,
        "Dir::State::Lists": download / "lists",
        "Dir::Cache": download,
        "Acquire::Languages": "none",
        "Acquire::http::Timeout": _NETWORK_TIMEOUT,
    }
    apt = ["apt-get", "--config-file=apt.conf", *(f"-o{key}={value}" for key, value in settings.items())]
    run([*apt, "update"], cwd=download)  # one repository may fail while another has the package
    result = run([*apt, "source", "--only-source", package], cwd=download)
    changelogs = list(download.glob("*/debian/changelog"))
    if result.returncode or not changelogs:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise BrokenRunError(f"apt cannot fetch the source of {package} ({reason}).", _USE_SOURCE)
    version = changelogs[0].read_text("utf-8", errors="replace").split(maxsplit=2)[1].strip("()")
    changelogs[0].parent.parent.rename(root)
    return f"{release['ID'].title()} {version}"


def _source_repositories(release: dict[str, str]) -> str:
    """deb-src lines for the mirrors from which this machine gets its distribution and its updates."""
    listing = "apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)'"
    mirrors = {tuple(line.split()) for line in run(shlex.split(listing)).stdout.splitlines()}
    codename = release.get("UBUNTU_CODENAME") or release.get("VERSION_CODENAME")
    suites = {(f"{codename}{suffix}", "main") for suffix in ("", "-updates", "-security")}
    keyrings = ",".join(keyring for keyring in _KEYRINGS if Path(keyring).exists())
    return "".join(
        f"deb-src [signed-by={keyrings}] {' '.join(mirror)}\n"
        for mirror in sorted(mirrors)
        if mirror[1:] in suites
    )


def _configure(name: str, library: Library, root: Path) -> str:
    """Run the library's script, and return the version."""
    result = run(["/bin/sh", "-ec", library.configure], cwd=root)
    if result.returncode:
        toolchain.require(*library.tools)  # only now, since a release may come configured
    toolchain.check(result, f"Cannot configure {name}", "Check that this is the top of its source tree.")
    return toolchain.check(
        run(["/bin/sh", "-ec", library.version], cwd=root), f"{name} has no version"
    ).strip()
