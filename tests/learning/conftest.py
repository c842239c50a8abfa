import sys
import warnings
from pathlib import Path
from random import Random

import pytest

from fuzzcars.core.feedback import SourceLine, Trace, Verdict
from fuzzcars.formats import Format
from fuzzcars.learning import Learner
from tests.learning import shop

SOURCE = Path(shop.__file__)
GRAMMAR = r"""
start: statement+
statement: NAME "=" value ";" | value ";" | "panic" "!" ";"
value: NUMBER | STRING | path
path: NAME | path "." NAME | path "(" (value ("," value)*)? ")"
NAME: /[a-z_]+/
NUMBER: /0|[1-9][0-9]*/
STRING: /"[^"\\\n;]*"/
%ignore /[ \n]+/
"""


class LineTracer:
    """Runs shop.py in this process, which is far quicker than a replay. Its features are lines."""

    def __init__(self):
        self.covered = 0

    def trace(self, data):
        lines = set()

        def note(frame, event, _):
            if frame.f_code.co_filename != shop.__file__:
                return None
            if event == "line":
                lines.add(frame.f_lineno)
            return note

        before, verdict = sys.gettrace(), Verdict.ACCEPTED
        sys.settrace(note)
        try:
            with warnings.catch_warnings(action="ignore"):
                shop.run(data.decode())
        except Exception:
            verdict = Verdict.REFUSED
        finally:
            sys.settrace(before)
        features = sum(1 << line for line in lines)
        self.covered |= features
        return Trace(features, verdict)

    def sources(self):
        return [SOURCE]

    def source_lines(self):
        functions = filter(callable, vars(shop).values())
        executable = {line for function in functions for *_, line in function.__code__.co_lines()}
        for number, text in enumerate(SOURCE.read_text().splitlines(), 1):
            if number in executable:
                is_head = text.startswith("def ")
                yield SourceLine(SOURCE.name, number, text, is_head or bool(self.covered >> number & 1))

    def missed(self):
        return [line.text.strip() for line in self.source_lines() if not line.covered]


class Project:
    """A folder with shop.lark, in which a learner works."""

    def __init__(self, root):
        self.root = root
        self.grammar, self.hints = root / "shop.lark", root / "out/learned.toml"
        self.grammar.write_text(GRAMMAR)
        self.tracer = LineTracer()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def learner(self, has_grammar=True, harvest=True):
        format = Format.load(self.grammar) if has_grammar else None
        return Learner(format, self.tracer, [self.root] * harvest, Random(0), self.hints)

    def learn(self, **options):
        """All that a learner finds before it is exhausted."""
        learner = self.learner(**options)
        finds = list(learner.work(60))
        assert learner.exhausted
        learner.save()
        return finds


@pytest.fixture
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop"))
    project.finds = project.learn(harvest=False)
    return project
