"""Keeping a seeding's record of its prompts, and of its cost over time."""

import copy

from fuzzcars.core.records.seeding import Cost, Prompt, Seeding

_HISTORY_POINTS = 200


class Recorder:
    def __init__(self, record: Seeding) -> None:
        self._record = record
        self._prompts: dict[Prompt, int] = {}
        self._attempts_between_points = 1

    def prompt_number(self, prompt: Prompt) -> int:
        if prompt not in self._prompts:
            self._prompts[prompt] = len(self._prompts)
            self._record.prompts.append(prompt)
        return self._prompts[prompt]

    def note_cost(self, cost: Cost) -> None:
        record = self._record
        record.cost = cost
        last = record.history[-1].attempts if record.history else 0
        if cost.attempts >= last + self._attempts_between_points:
            record.history.append(copy.copy(cost))
            if len(record.history) > _HISTORY_POINTS:
                record.history = record.history[::2]
                self._attempts_between_points = cost.attempts // len(record.history)
