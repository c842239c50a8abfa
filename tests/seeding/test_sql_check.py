import signal
import threading

import pytest

from fuzzcars.formats.checks import sql

SETUP = "CREATE TABLE t(a UNIQUE);\nINSERT INTO t VALUES (1);\n"
CHECK = sql.check_after(SETUP)


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("SELECT a FROM t;", True),
        ("SELECT a FROM t", True),
        ("SELECT b FROM t;", False),
        ("INSERT INTO t VALUES (1);", False),
        ("CREATE TABLE u(b); SELECT b FROM u;", True),
        ("DROP TABLE t; SELECT a FROM t;", False),
        ("SELECT abs(x) FROM (SELECT 1 AS x UNION ALL SELECT -9223372036854775808);", False),
        ("ATTACH ':memory:' AS aux; VACUUM;", True),
        ("SELECT random();", False),
        ("SELECT '\0';", False),
    ],
)
def test_statements_run_on_what_came_before(text, runs):
    assert CHECK.complete(text) == runs


def test_no_prefix_of_a_script_that_runs_is_refused():
    script = (
        "SELECT 'x;y'; /* ; */ CREATE TRIGGER g INSERT ON t BEGIN SELECT 1; SELECT 2; END; SELECT a FROM t;"
    )
    assert all(CHECK.prefix(script[:end]) for end in range(len(script) + 1))


def test_a_failed_statement_is_refused_before_the_script_ends():
    assert not CHECK.prefix("SELECT b FROM t; SEL")


@pytest.mark.parametrize(
    "text",
    [
        "ATTACH '{0}/a.db' AS a; CREATE TABLE a.x(y);",
        "ATTACH '{0}/' || 'a.db' AS a; CREATE TABLE a.x(y);",
        "ATTACH 'file:{0}/a.db?mode=rwc' AS a; CREATE TABLE a.x(y);",
        "VACUUM INTO '{0}/a.db';",
        "PRAGMA Temp_Store_Directory = '{0}';",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;",
        "SELECT length(zeroblob(1000000000) || 'x');",
    ],
)
def test_files_and_endless_work_are_refused(text, tmp_path):
    assert not CHECK.complete(text.format(tmp_path))
    assert not list(tmp_path.iterdir())
    assert CHECK.complete(f"SELECT '{tmp_path}';")


def test_checking_goes_on_after_the_runner_dies():
    runner = sql._runner()
    runner.send_signal(signal.SIGSTOP)
    threading.Timer(0.2, runner.kill).start()
    assert not CHECK.complete("SELECT 'while it dies';")
    assert CHECK.complete("SELECT 'afterwards';")


def test_openers_come_from_sqlites_own_lists():
    assert {"SELECT julianday(", "PRAGMA cache_size ="} <= set(sql.openers())
