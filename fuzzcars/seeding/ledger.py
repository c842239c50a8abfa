"""The seeds of one seeding as they are saved, with their record and the budget that is left."""

import math
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from fuzzcars.core.inputs import input_name, list_inputs, save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.seeding import Cost, Prompt, Seed, Seeding, default_token_budget
from fuzzcars.grammar.octets import spelled_out, to_bytes
from fuzzcars.seeding.assembly import Draft
from fuzzcars.seeding.recorder import Recorder


class Ledger:
    def __init__(
        self,
        record: Seeding,
        folder: Path,
        suffix: str,
        progress: Progress,
        on_record: Callable[[Seeding], None],
    ) -> None:
        self.record = record
        self._folder = folder
        self._suffix = suffix
        self._progress = progress
        self._on_record = on_record
        self._recorder = Recorder(record)
        folder.mkdir(parents=True, exist_ok=True)
        self.names = {input_name(path.read_bytes()) for path in list_inputs([folder])}
        """Of every text in the folder."""

    @property
    def missing(self) -> int:
        return self.record.settings.count - len(self.record.seeds)

    @property
    def tokens_left(self) -> int:
        settings = self.record.settings
        return (
            settings.token_budget or default_token_budget(settings.sampler, settings.count)
        ) - self.record.cost.tokens

    @property
    def seconds_left(self) -> float:
        budget = self.record.settings.time_budget
        return math.inf if budget is None else budget - self.record.cost.seconds

    @property
    def spent_budget(self) -> str | None:
        cost = self.record.cost
        if self.tokens_left <= 0:
            return f"the budget of {cost.tokens + self.tokens_left:,} tokens is spent"
        return (
            f"the budget of {self.record.settings.time_budget:g} s is spent"
            if self.seconds_left <= 0
            else None
        )

    @property
    def uses_model(self) -> bool:
        return self.record.settings.sampler.method != "random"

    def prompt_number(self, prompt: Prompt) -> int | None:
        return self._recorder.prompt_number(prompt) if self.uses_model else None

    def is_new(self, text: str) -> bool:
        return input_name(to_bytes(text)) not in self.names

    def save(self, draft: Draft) -> None:
        if self.missing and self.is_new(draft.text):
            path = save_input(self._folder, to_bytes(draft.text), self._suffix)
            self.names.add(path.stem)
            parts = [replace(p.record, completion=spelled_out(p.record.completion)) for p in draft.parts]
            self.record.seeds.append(Seed(path.name, parts, draft.setup))

    def publish(self) -> None:
        self._on_record(self.record)

    def note_cost(self, cost: Cost) -> None:
        record = self.record
        self._recorder.note_cost(cost)
        detail = f"{len(record.seeds)} of {record.settings.count} seeds, {cost}"
        self._progress.update("Seeding", len(record.seeds), record.settings.count, detail)
