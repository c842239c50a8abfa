"""fuzzcars grammar check"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import Struct

from fuzzcars.cli.options import json_option, start_option
from fuzzcars.cli.options.target import target_options
from fuzzcars.cli.output import print_json, say, show_progress
from fuzzcars.core.errors import InputError
from fuzzcars.core.inputs import list_inputs
from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.core.target import Target

if TYPE_CHECKING:
    from fuzzcars.grammar import Grammar
    from fuzzcars.mutation.analysis import Fault, Note, Refusal, TargetVerdict

_RULES_SHOWN = 10
_EXAMPLE_LENGTH = 100


class _Result(Struct):
    grammar: str
    faults: "list[Fault]"
    notation: str = ""
    start: str = ""
    octets: bool = False
    notes: "list[Note]" = []
    accepted: list[str] = []
    rejected: list[str] = []
    refusals: "dict[str, Refusal]" = {}
    target: "TargetVerdict | None" = None


@click.group("grammar")
def command() -> None:
    """Check a grammar, and files against it."""


@command.command()
@click.argument("name", metavar="G")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@start_option
@target_options(required=False)
@json_option
def check(
    name: str, paths: tuple[Path, ...], start: str | None, target: Target | None, as_json: bool
) -> None:
    """Find the faults of a grammar, and say of each file whether the sampler could write it.

    G is json, sql, xml, or a file: Lark, ANTLR 4, ABNF, GBNF, JSON Schema, or tree-sitter's or AFL++'s.
    A FILE may be a folder. With --target, it also lists the rules whose texts the target mostly refuses.

    Exits with 1 if there is a fault or a refused file.
    """
    from fuzzcars.grammar import Grammar
    from fuzzcars.grammar.bnf import EndlessGrammarError
    from fuzzcars.mutation.analysis import endless_fault

    files = list_inputs(paths)
    if paths and not files:
        raise InputError(f"There are no files in {', '.join(map(str, paths))}.")
    for file in files:
        if file.stat().st_size > LONGEST_INPUT:
            raise InputError(f"{file} is larger than {LONGEST_INPUT:,} bytes, the limit for an input.")
    try:
        result = _check(Grammar.load(name, start), files, target)
    except EndlessGrammarError as error:
        result = _Result(name, list(map(endless_fault, error.places)), rejected=list(map(str, files)))
    if as_json:
        print_json(result)
    else:
        _print(result)
    if result.faults or result.rejected:
        raise click.exceptions.Exit(1)


def _check(grammar: "Grammar", files: list[Path], target: Target | None) -> _Result:
    from fuzzcars.mutation.analysis import explain_refusal, find_faults, judge_by_target, list_notes

    result = _Result(
        grammar.source,
        find_faults(grammar),
        grammar.notation,
        grammar.start,
        grammar.bnf.octets,
        list_notes(grammar),
    )
    for file in files:
        if grammar.holds(data := file.read_bytes()):
            result.accepted.append(str(file))
        else:
            result.rejected.append(str(file))
            result.refusals[str(file)] = explain_refusal(grammar, data)
    if target:
        from fuzzcars.coverage.tracer import CoverageTracer
        from fuzzcars.targets.builds import prepare

        with show_progress() as progress, CoverageTracer(prepare(target, progress)) as tracer:
            result.target = judge_by_target(grammar, tracer, progress)
    return result


def _print_grammar(result: _Result) -> None:
    if result.notation:
        start = f", starting at {result.start}" * (result.notation != "JSON Schema")
        say(f"Read as {result.notation}{start}.{' Its texts are bytes.' * result.octets}")
    for note in result.notes:
        say(f"{note.file}:{note.line}: {note.rule} {note.text}", "yellow")
    for fault in result.faults:
        example = "" if fault.example is None else f"\n    {fault.example!r}"
        say(f"{fault.file}:{fault.line}: {fault.rule} {fault.problem}{example}", "red")
    if not result.faults:
        say(f"No fault found in the grammar {result.grammar}.", "green")


def _print(result: _Result) -> None:
    _print_grammar(result)
    for path in result.accepted:
        say(f"{path}: accepted")
    for path in result.rejected:
        refusal = result.refusals.get(path)
        where, why = (f":{refusal.line}:{refusal.column}", f": it {refusal.problem}") if refusal else ("", "")
        say(f"{path}{where}: rejected{why}", "red")
    if result.accepted or result.rejected:
        say(f"{len(result.accepted):,} accepted, {len(result.rejected):,} rejected.", "bold")
    if verdict := result.target:
        say(f"\nThe target refuses {verdict.refused:,} of {verdict.texts:,} derived texts.", "bold")
        for rule in verdict.rules[:_RULES_SHOWN]:
            say(f"{rule.refused:>5} of the {rule.texts} that use {rule.rule} (line {rule.line}), such as")
            say(f"        {rule.example[:_EXAMPLE_LENGTH]!r}")
        if len(verdict.rules) > _RULES_SHOWN:
            say(f"--json lists all {len(verdict.rules)} rules whose texts it mostly refuses.")
