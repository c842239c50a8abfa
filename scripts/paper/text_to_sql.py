"""Answer Spider's questions in SQL, under a grammar that knows each database's names."""

import itertools
import random
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec
from experiment import POSITIVE, Results, Setup, experiment, share_interval, span
from scipy import stats

from fuzzcars import Cost, Grammar, Prompt, Request, SamplerSettings, Table, make_sampler
from fuzzcars.report import statistics
from fuzzcars.report.figures import MISSING, number, percent

QUERY = Path(__file__).with_name("query.lark")
SECONDS_FOR_A_QUERY = 2.0
Rows = list[tuple[Any, ...]]


class Question(msgspec.Struct, frozen=True):
    db_id: str
    question: str
    query: str


class Answer(NamedTuple):
    question: Question
    query: str | None
    correct: bool


class Database:
    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro"
        self.columns: dict[str, list[str]] = {}
        names = self.rows(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'"
        )
        if not names:
            raise click.UsageError(f"{path} is missing, or is no SQLite database with tables.")
        for table, column in names:
            self.columns.setdefault(_quoted(table.decode()), []).append(_quoted(column.decode()))
        self.grammar = Grammar.from_lark(
            f"{QUERY.read_text()}\nTABLE: {_any_of(self.columns)}\n"
            f"COLUMN: {_any_of(itertools.chain(*self.columns.values()))}"
        )

    def rows(self, query: str, most: int | None = None) -> Rows | None:
        """None if the query fails or takes too long."""
        deadline = time.monotonic() + SECONDS_FOR_A_QUERY
        try:
            with closing(sqlite3.connect(self._uri, uri=True)) as connection:
                connection.text_factory = bytes  # not all of Spider's text is UTF-8
                connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
                return list(itertools.islice(connection.execute(query), most))
        except sqlite3.Error:
            return None

    def gives_same_rows(self, query: str, gold: str) -> bool:
        expected = self.rows(gold)
        if expected is None:
            raise click.UsageError(f"This gold query fails or takes too long: {gold!r}")
        found = self.rows(query, most=len(expected) + 1)
        if found is None or re.search(r"\border\s+by\b", gold, re.IGNORECASE):
            return found == expected
        return Counter(found) == Counter(expected)

    def prompt(self, question: str) -> Prompt:
        schema = "\n".join(f"{table}({', '.join(columns)})" for table, columns in self.columns.items())
        # A small model needs worked examples. These are made from the schema, and from no question.
        table, columns = next(iter(self.columns.items()))
        shown, ranked = columns[len(columns) // 2], columns[-1]
        return Prompt(
            f"Tables:\n{schema}\n\nAnswer each question with one line of SQL.",
            lead_in=f"```sql\n-- Which {shown} has the highest {ranked}?\n"
            f"SELECT {shown} FROM {table} ORDER BY {ranked} DESC LIMIT 1;\n"
            f"-- How many {table} are there?\nSELECT count(*) FROM {table};\n-- {question}\n",
        )


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name.replace('`', '``')}`"


def _any_of(names: Iterable[str]) -> str:
    patterns = {re.escape(name).replace("/", r"\/") + r"\b" * name.isidentifier() for name in names}
    return f"/{'|'.join(sorted(patterns))}/i"


def read_questions(path: Path) -> list[Question]:
    try:
        return msgspec.json.Decoder(Question).decode_lines(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise click.UsageError(f"Cannot read {path}: {error}. docs/paper.md shows the layout.") from error


def run(
    setup: Setup, settings: SamplerSettings, asked: dict[Database, list[Question]], tries: int
) -> tuple[list[Answer], list[Cost]]:
    answers, costs = [], []
    for database, questions in asked.items():
        requests = [
            Request(database.prompt(each.question), stop_at=";", max_attempts=tries) for each in questions
        ]
        sampler = make_sampler(setup.model, database.grammar, settings, setup.seed)
        queries = {drawn.request: drawn.text for drawn in sampler.run(requests)}
        for question, query in zip(questions, map(queries.get, requests), strict=True):
            correct = query is not None and database.gives_same_rows(query, question.query)
            answers.append(Answer(question, query, correct))
        costs.append(cost := sampler.cost)
        click.echo(f"{settings.method}, {questions[0].db_id!r}: {cost} in {cost.seconds:.0f} s", err=True)
    return answers, costs


def summary(answers: list[Answer], costs: list[Cost]) -> Results:
    correct = sum(answer.correct for answer in answers)
    return {
        "questions": len(answers),
        "answered": sum(answer.query is not None for answer in answers),
        "accuracy": correct / len(answers),
        "accuracy_interval": share_interval(correct, len(answers)),
        "attempts_per_query": sum(cost.attempts for cost in costs) / len(answers),
        "tokens_per_query": sum(cost.tokens for cost in costs) / len(answers),
        "holm_p": None,
        "answers": [answer._asdict() for answer in answers],
    }


def mcnemar(first: Results, second: Results) -> float:
    """The exact p that two methods are right equally often on the same questions."""
    pairs = zip(first["answers"], second["answers"], strict=True)
    wins = [one["correct"] for one, other in pairs if one["correct"] != other["correct"]]
    return float(stats.binomtest(sum(wins), len(wins)).pvalue) if wins else 1.0


def table(methods: Results, gold_held: float) -> Table:
    header = ["Method", "Questions", "Answered", "Accuracy", "95% interval", "Holm p"]
    header += ["Attempts a query", "Tokens a query"]
    rows = [
        [
            method,
            number(result["questions"]),
            number(result["answered"]),
            percent(result["accuracy"]),
            span(result["accuracy_interval"], percent),
            MISSING if result["holm_p"] is None else f"{result['holm_p']:.3f}",
            f"{result['attempts_per_query']:.2f}",
            number(result["tokens_per_query"]),
        ]
        for method, result in methods.items()
    ]
    note = (
        f"p is of McNemar's test against {rows[0][0]}. A question with no answer counts as wrong."
        f" The grammars hold {percent(gold_held)} of these questions' gold queries."
    )
    return Table("Execution accuracy", header, rows, note)


@experiment(count=100, counted="questions, chosen at random", temperature=0.7, max_tokens=80)
@click.option("--data", type=Path, required=True, help="A folder with dev.jsonl and databases/NAME.sqlite.")
@click.option("--database", "only", multiple=True, help="Ask only about this one. Can be repeated.")
@click.option("--tries", type=POSITIVE, default=20, help="Draws before a question is given up.")
def main(setup: Setup, data: Path, only: tuple[str, ...], tries: int) -> tuple[Results, list[Table]]:
    """Compare the samplers on Spider's questions."""
    questions = read_questions(data / "dev.jsonl")
    if unknown := set(only) - {each.db_id for each in questions}:
        raise click.UsageError(f"{data / 'dev.jsonl'} has no question about {min(unknown)!r}.")
    if not (questions := [each for each in questions if not only or each.db_id in only]):
        raise click.UsageError(f"{data / 'dev.jsonl'} has no questions.")
    chosen = random.Random(setup.seed).sample(questions, min(setup.count, len(questions)))
    asked = {
        Database(data / "databases" / f"{name}.sqlite"): [each for each in chosen if each.db_id == name]
        for name in sorted({each.db_id for each in chosen})
    }
    gold_held = sum(
        database.grammar.holds(f"{each.query.rstrip('; ')};".encode())
        for database, about_it in asked.items()
        for each in about_it
    )

    methods: Results = {each.method: summary(*run(setup, each, asked, tries)) for each in setup.samplers}
    first, *others = methods.values()
    for result, p in zip(others, statistics.holm([mcnemar(first, each) for each in others]), strict=True):
        result["holm_p"] = p
    return methods, [table(methods, gold_held / len(chosen))]


if __name__ == "__main__":
    main()
