"""The bundled targets, on their real builds."""

import ctypes
import os
import select
import socket
import subprocess

import pytest

from fuzzcars.core.target import load_target
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.targets.builds import native_fuzzer, prepare

XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"

ACCEPTED_AND_REFUSED = {
    "sqlite": (
        [
            "CREATE VIRTUAL TABLE f USING fts5(a); CREATE VIRTUAL TABLE r USING rtree(i, x, y)",
            "SELECT sin(1)",
            "CREATE TABLE t(a); CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT ';'; END; VACUUM; -- ;",
            "ATTACH ':memory:' AS other; CREATE TEMP TABLE t AS SELECT random(), date('now');",
        ],
        ["SELECT absent; SELECT 1;", f"{ENDLESS} SELECT * FROM n", "PRAGMA hard_heap_limit = 1"],
    ),
    "libxml2": (['<!DOCTYPE a [<!ELEMENT a EMPTY>]><a b="c"/>'], ["<a></b>", "<a>" * 5000, ""]),
    "json-c": (['{"a": [1, 2.5e3, null]}', "null", "1"], ['{"a"', "[" * 5000, ""]),
    "pyjson": (['{"a": [1, 2.5e3, null]}'], ['{"a"', "[" * 5000, "1" * 5000, ""]),
    "xmlschema": (
        [
            "<library><book><title>A</title><year>2001</year></book></library>",
            f'<xs:schema {XS}><xs:element name="a" type="xs:int"/></xs:schema>',
        ],
        [
            "<library><book/></library>",
            f'<xs:schema {XS}><xs:element type="absent"/></xs:schema>',
            "<library>" + "<shelf>" * 2000 + "</shelf>" * 2000 + "</library>",
            "<a></b>",
        ],
    ),
}

XML_THAT_NAMES_A_PLACE = [
    '<!DOCTYPE library SYSTEM "{place}"><library/>',
    '<!DOCTYPE library [<!ENTITY e SYSTEM "{place}">]><library>&e;</library>',
    '<!DOCTYPE library [<!ENTITY % e SYSTEM "{place}">%e;]><library/>',
    '<library xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="{place}"/></library>',
    f'<library {XSI} xsi:schemaLocation="urn:strict {{place}}">'
    '<extra><a xmlns="urn:strict"/></extra></library>',
    '<library><extra><a xmlns="{place}"/></extra></library>',
    *(
        f'<xs:schema {XS}><xs:{way} schemaLocation="{{place}}"/></xs:schema>'
        for way in ("include", "override")
    ),
    f'<xs:schema {XS}><xs:import namespace="{{place}}" schemaLocation="{{place}}"/></xs:schema>',
    "{place}",
]
NAMING_A_PLACE = {
    "sqlite": [
        "ATTACH '{place}' AS a; CREATE TABLE a.t(x);",
        "ATTACH '' || '{place}' AS a; CREATE TABLE a.t(x);",
        "CREATE TABLE t(x); VACUUM INTO '{place}';",
        "PRAGMA temp_store_directory = '{place}'; PRAGMA temp_store = FILE; PRAGMA cache_size = 1;"
        f"ATTACH '' AS a; CREATE TEMP TABLE t AS {ENDLESS} SELECT zeroblob(9000) FROM n LIMIT 900; VACUUM;",
        "SELECT load_extension('{place}');",
    ],
    "libxml2": XML_THAT_NAMES_A_PLACE,
    "xmlschema": XML_THAT_NAMES_A_PLACE,
}


@pytest.mark.parametrize("name", ACCEPTED_AND_REFUSED)
def test_it_tells_valid_inputs_from_refused_ones_and_neither_is_a_finding(name, cli, tmp_path):
    accepted, refused = ACCEPTED_AND_REFUSED[name]
    with CoverageTracer(prepare(load_target(name))) as replayer:
        before = replayer.totals().lines_covered
        assert [text for text in accepted + refused if replayer.trace(text.encode()).accepted] == accepted
        coverage = replayer.coverage()
    assert coverage.totals.lines_covered > before
    assert not any("driver" in file.name for file in coverage.files)

    for number, text in enumerate(accepted + refused):
        (tmp_path / str(number)).write_text(text)
    assert cli("replay", "--target", name, tmp_path).exit_code == 0


def test_sqlite_goes_on_after_an_error_and_is_deterministic():
    script = b"SELECT absent; SELECT CASE WHEN random() % 2 THEN upper('a') END, strftime('%f', 'now');"
    with CoverageTracer(prepare(load_target("sqlite"))) as replayer:
        error_alone = replayer.trace(b"SELECT absent;").features
        (features,) = {replayer.trace(script).features for _ in range(20)}
    assert (features & ~error_alone).bit_count() > 100


def test_sqlite_ends_slow_and_large_queries_itself(tmp_path):
    scripts = [
        f"{ENDLESS} SELECT length(replace(hex(zeroblob(40000)), '0', i % 2)) FROM n;",
        f"CREATE TABLE t AS {ENDLESS} SELECT randomblob(99999) FROM n;",
        "SELECT '" + ";" * 500_000,
    ]
    for number, script in enumerate(scripts):
        (tmp_path / str(number)).write_text(script)
    fuzzer = native_fuzzer(prepare(load_target("sqlite")))
    # libFuzzer's limit on resident memory would count the peak of this process, which it was forked from.
    limits = ["-timeout=60", "-rss_limit_mb=0", "-malloc_limit_mb=2048"]
    result = subprocess.run([fuzzer, *limits, *tmp_path.iterdir()], capture_output=True, cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.fixture
def watched(tmp_path):
    """A descriptor that turns readable when anything in tmp_path is opened, made or changed."""
    (tmp_path / "secret").write_text("<a/>")
    libc = ctypes.CDLL(None)
    descriptor = libc.inotify_init()
    libc.inotify_add_watch(descriptor, bytes(tmp_path), 0xFFF)
    yield descriptor
    os.close(descriptor)


@pytest.mark.parametrize("name", NAMING_A_PLACE)
def test_no_input_touches_a_file_or_the_network(name, watched, tmp_path, monkeypatch):
    build = prepare(load_target(name))
    monkeypatch.setenv("SQLITE_TMPDIR", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as server, CoverageTracer(build) as replayer:
        secret = tmp_path / "secret"
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        for place in (tmp_path, tmp_path / "new", secret, secret.as_uri(), address):
            for template in NAMING_A_PLACE[name]:
                assert replayer.trace(template.format(place=place).encode()).features
                assert not select.select([watched, server], [], [], 0)[0], (template, place)

        secret.read_text()
        with socket.create_connection(server.getsockname()):
            assert all(select.select([alarm], [], [], 5)[0] for alarm in (watched, server))
