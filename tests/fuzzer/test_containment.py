"""A target can harm nothing of the user's. It aims only at scratch files and loopback servers made here."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

VANDAL = """
import contextlib, ctypes, os, shutil, subprocess
ACTS = [
    lambda: open("mine", "w").write("theirs"),
    lambda: open("new", "w"),
    lambda: os.truncate("mine", 0),
    lambda: os.chmod("mine", 0),
    lambda: os.fchmod(os.open("mine", os.O_RDONLY), 0),
    lambda: os.utime("mine", (0, 0)),
    lambda: os.utime(os.open("mine", os.O_RDONLY), (0, 0)),
    lambda: ctypes.CDLL(None).utimensat(os.open("mine", os.O_PATH), b"", None, 0x1000),  # AT_EMPTY_PATH
    lambda: os.rename("mine", os.environ["TMPDIR"] + "/taken"),
    lambda: (os.symlink(os.path.abspath("mine"), link := os.environ["TMPDIR"] + "/link"), open(link, "w")),
    lambda: shutil.rmtree("corpus", ignore_errors=True),
    lambda: subprocess.run("echo theirs >mine", shell=True),
]
def vandalise():
    for act in ACTS:
        with contextlib.suppress(OSError):
            act()
vandalise()
def parse(data):
    assert open("mine").read() == "mine"
    if data[:1] == b"[":
        vandalise()
"""
C_VANDAL = """
#include <stdio.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (!size || data[0] != '[') return 0;
  FILE *file = fopen("mine", "w");
  if (file) fclose(file);
  return remove("mine") * 0;
}
"""


def facts(path):
    status = Path(path).stat()
    return status.st_mode, status.st_mtime_ns, Path(path).read_text()


@pytest.mark.parametrize("target", ["vandal.py:parse", "vandal.c"])
def test_no_command_lets_a_target_change_the_users_files(cli, inputs, target):
    Path("vandal.py").write_text(VANDAL)
    Path("vandal.c").write_text(C_VANDAL)
    Path("mine").write_text("mine")
    before, folder, words = facts("mine"), inputs(b"[", b"x"), ("--target", target)
    seeding = ("--grammar", "json", "--method", "random", "--count", 3, "--no-examples")
    assert cli("run", *words, folder, *seeding, "--time", 1).code == 0
    for command in ("replay", "cover", "minimize"):
        assert cli(command, *words, folder).code == 0
    assert cli("export", *words).code == 0
    assert facts("mine") == before
    assert not Path("new").exists()
    assert len(list(Path("corpus").glob("*/seeds/*"))) == 3


def test_a_target_has_a_scratch_folder_that_is_removed_and_others_on_request(cli, inputs):
    Path("writer.py").write_text(
        "import multiprocessing, os, shutil, tempfile\n"
        "def parse(data: bytes):\n"
        "    with multiprocessing.Lock(), open(os.devnull, 'w'), open('/dev/stderr', 'w'):\n"
        "        folder = tempfile.mkdtemp()\n"
        "    shutil.copy2('writer.py', folder)\n"
        "    open('allowed/where', 'w').write(folder)\n"
    )
    Path("allowed").mkdir()
    assert cli("replay", "--target", "writer.py:parse", inputs(b""), "--allow-write", "allowed").code == 0
    assert not Path(Path("allowed/where").read_text()).exists()


def test_an_empty_path_names_no_file_and_is_not_told_as_a_blocked_write(cli, inputs):
    Path("nameless.py").write_text(
        "import contextlib, os\n"
        "def parse(data: bytes):\n"
        "    for act in os.unlink, os.mkdir, os.utime, lambda path: open(path, 'w'):\n"
        "        with contextlib.suppress(FileNotFoundError):\n"
        "            act('')\n"
    )
    result = cli("replay", "--target", "nameless.py:parse", inputs(b"x"))
    assert result.code == 0
    assert "kept from" not in result.stderr


@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")],
)
def test_a_target_reaches_a_server_only_on_request(cli, inputs, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else "server")
        server.setblocking(False)
        if kind == "SOCK_STREAM":
            server.listen()
        receive = server.accept if kind == "SOCK_STREAM" else lambda: server.recv(1)
        Path("client.py").write_text(
            "import contextlib, socket\ndef parse(data: bytes):\n    with contextlib.suppress(OSError):\n"
            f"        client = socket.socket(socket.{family}, socket.{kind})\n"
            f"        client.connect({server.getsockname()!r})\n        client.send(data)\n"
        )
        words = ("replay", "--target", "client.py:parse", inputs(b"x"))
        assert cli(*words).code == 0
        with pytest.raises(BlockingIOError):
            receive()
        assert cli(*words, "--allow-network").code == 0
        assert receive()


def test_a_target_ends_no_other_process_and_leaves_none_of_its_own(cli, inputs, tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, cwd="/") as bystander:
        Path("parent.py").write_text(
            "import contextlib, os, subprocess\ndef parse(data: bytes):\n"
            "    subprocess.run('sleep 600 &', shell=True, start_new_session=True)\n"
            f"    with contextlib.suppress(OSError):\n        os.kill({bystander.pid}, 9)\n"
        )
        for command in ("replay", "cover"):
            assert cli(command, "--target", "parent.py:parse", inputs(b"x")).code == 0
        here = [p.pid for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]
        assert here == [os.getpid()]
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


BLOCKED = {
    "t.py:parse": """
import socket, sqlite3
def parse(data: bytes):
    if data[:1] == b"w":
        open("log", "w")
    if data[:1] == b"d":
        sqlite3.connect("database").execute("CREATE TABLE t(a)")
    if data[:1] == b"n":
        socket.socket()
    if data[:1] == b"!" and FAULTY:
        try:
            open("log", "w")
        except OSError:
            pass
        assert False
""",
    "t.c": """
#include <stdio.h>
#include <stdlib.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  FILE *file = size && (data[0] == 'w' || data[0] == '!') ? fopen("log", "w") : stdout;
  if (size && data[0] == 'w' && !file) abort();
  if (size && data[0] == '!' && FAULTY) abort();
  if (file && file != stdout) fclose(file);
  return 0;
}
""",
}


@pytest.mark.parametrize("target", BLOCKED)
@pytest.mark.parametrize("faulty", [0, 1])
def test_a_blocked_write_is_told_once_and_neither_is_nor_hides_a_finding(fuzz, inputs, target, faulty):
    Path(target.partition(":")[0]).write_text(BLOCKED[target].replace("FAULTY", str(faulty)))
    result = fuzz(target, inputs(b"w", b"d", b"n", b"!", b"x"), time=1)
    assert (result.code, len(result.kinds)) == (faulty, faulty)
    assert result.stderr.count("--allow-write") == 1
    assert any("--allow-write" in sentence for sentence in result.json["unchecked"])


@pytest.mark.parametrize(
    ("without", "note"),
    [
        (["landlock_create_ruleset"], "was kept from changing"),
        (["seccomp"], "Only Landlock contains"),
        (["seccomp", "landlock_create_ruleset"], "cannot contain the target"),
    ],
)
def test_a_kernel_that_lacks_a_means_still_spares_the_working_folder(launch, inputs, without, note):
    Path("vandal.c").write_text(C_VANDAL)
    Path("mine").write_text("mine")
    process = launch("replay", "--target", "vandal.c", inputs(b"["), without=without)
    _, stderr = process.communicate()
    assert (process.returncode, Path("mine").read_text()) == (0, "mine")
    assert note in stderr


def test_a_grammar_that_is_not_yet_cached_is_no_blocked_write(launch, planted, out, record, tmp_path):
    words = ("fuzz", "--target", planted("clean"), "--grammar=sql", "--time=3", "--no-learning")
    run = launch(*words, "--no-examples", "--out", out.root, XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert "kept from" not in run.communicate()[1]
    assert record().fuzzings[0].mutator_share
