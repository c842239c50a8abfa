"""Where a target's [library] comes from."""

import functools
import hashlib
import http.server
import shutil
import tarfile
import threading

import pytest

MANIFEST = """\
harness = "harness.c"
sources = ["*.c"]
include = ["."]
[library]
configure = "./configure"
version = "cat VERSION"
"""


@pytest.fixture
def release(c_project, project, tmp_path):
    """The parser as a source tree whose configure script writes its header."""
    tree = tmp_path / "parser-1.2"
    tree.mkdir()
    (c_project / "parser.c").rename(tree / "parser.c")
    (c_project / "parser.h").rename(tree / "parser.h.in")
    (tree / "VERSION").write_text("1.2\n")
    (tree / "configure").write_text("#!/bin/sh\ncp parser.h.in parser.h\n")
    (tree / "configure").chmod(0o755)
    project({"target.toml": f'{MANIFEST}package = "parser"'})
    return tree


def pack(tree, kind):
    return shutil.make_archive(tree, kind, tree.parent, tree.name)


@pytest.fixture
def served(release, tmp_path):
    """The keys that name the release on a loopback server, and that server."""
    with open(pack(release, "gztar"), "rb") as archive:  # noqa: PTH123
        sha256 = hashlib.file_digest(archive, "sha256").hexdigest()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f'url = "http://127.0.0.1:{server.server_port}/parser-1.2.tar.gz"\nsha256 = "{sha256}"', server
        server.shutdown()


def test_a_release_is_fetched_once(project, served, cover):
    keys, server = served
    project({"target.toml": MANIFEST + keys})
    report = cover("target.toml")
    assert (report["version"], report["accepted"]) == ("1.2 (upstream release)", 1)
    server.shutdown()
    server.server_close()
    assert cover("target.toml") == report


def test_the_release_stands_in_where_apt_fails(project, served, cover, monkeypatch, tmp_path):
    project({"target.toml": f'{MANIFEST}package = "parser"\n{served[0]}'})
    (tmp_path / "apt-get").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert cover("target.toml")["version"] == "1.2 (upstream release)"


@pytest.mark.parametrize(("fault", "cause"), [("changed", "SHA-256"), ("gone", "404")])
def test_a_bad_download_is_exit_3_and_is_not_kept(project, served, cli, cover, tmp_path, fault, cause):
    project({"target.toml": MANIFEST + served[0]})
    archive = tmp_path / "parser-1.2.tar.gz"
    good = archive.read_bytes()
    archive.write_bytes(good + b"\0") if fault == "changed" else archive.unlink()
    result = cli("cover", "--target", "target.toml", "inputs")
    assert result.exit_code == 3
    assert cause in result.stderr
    assert "--source" in result.stderr
    archive.write_bytes(good)
    assert cover("target.toml")["accepted"] == 1


def test_a_source_folder_is_left_alone_and_followed(release, cover):
    before = sorted(release.iterdir())
    assert cover("target.toml", "--source", release)["version"] == "1.2 (from parser-1.2)"
    assert sorted(release.iterdir()) == before
    (release / "VERSION").write_text("1.3\n")
    assert cover("target.toml", "--source", release)["version"] == "1.3 (from parser-1.2)"


@pytest.mark.parametrize("kind", ["zip", "xztar"])
def test_a_source_archive_is_unpacked(release, cover, kind):
    assert cover("target.toml", "--source", pack(release, kind))["accepted"] == 1


@pytest.mark.parametrize("name", ["../" * 30 + "{outside}/written", "link/written"])
def test_an_archive_cannot_write_outside_its_folder(release, cli, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(outside)
    with tarfile.open(tmp_path / "stray.tar", "w") as archive:
        if name.startswith("link"):
            archive.addfile(link)
        archive.addfile(tarfile.TarInfo(name.format(outside=outside)))
    result = cli("cover", "--target", "target.toml", "--source", tmp_path / "stray.tar", "inputs")
    assert result.exit_code == 2
    assert "Cannot unpack" in result.stderr
    assert not list(outside.iterdir())


@pytest.mark.parametrize(
    ("source", "cause"), [("harness.c", "Cannot unpack"), ("inputs", "Cannot configure")]
)
def test_a_wrong_source_is_exit_2(release, cli, source, cause):
    result = cli("cover", "--target", "target.toml", "--source", source, "inputs")
    assert result.exit_code == 2
    assert cause in result.stderr
