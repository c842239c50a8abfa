"""Reading a grammar in Lark's syntax, with Lark's own loader."""

from pathlib import Path

from lark.load_grammar import load_grammar

from fuzzcars.grammar.bnf import Bnf, Terminal
from fuzzcars.grammar.patterns import as_literal, parse


def read_lark(text: str, path: Path | None) -> Bnf:
    loaded, _ = load_grammar(text, str(path or "<string>"), [], False)
    terminal_list, rule_list, ignored = loaded.compile(["start"], set())
    rules: dict[str, tuple[tuple[str, ...], ...]] = {}
    for rule in rule_list:
        name = str(rule.origin.name)
        rules[name] = (*rules.get(name, ()), tuple(str(symbol.name) for symbol in rule.expansion))
    terminals = {}
    for terminal in terminal_list:
        regex = terminal.pattern.to_regexp()
        terminals[str(terminal.name)] = Terminal(regex, *as_literal(parse(regex)), terminal.priority)
    return Bnf("start", rules, terminals, tuple(map(str, ignored)))
