"""Rounds that overlap, so that no rows wait for the last attempts of one."""

from fuzzcars import Grammar, Model
from fuzzcars.core.records.seeding import SamplerSettings, SeedingSettings
from fuzzcars.formats import Format
from fuzzcars.seeding import rounds
from fuzzcars.seeding.seeder import Seeder
from tests.sampling.languages import TableModel


def test_a_round_starts_beside_the_tail_of_the_one_before_and_no_answer_is_lost(tmp_path, monkeypatch):
    model, left_over = TableModel(), []
    model.revision, model.precision, model.is_batched = None, "float32", True
    monkeypatch.setattr(Model, "load", lambda *_: model)
    save_finished = rounds.Rounds._save_finished

    def noting(self, unfinished):
        left_over.append(len(unfinished))
        return save_finished(self, unfinished)

    monkeypatch.setattr(rounds.Rounds, "_save_finished", noting)
    settings = SeedingSettings(sampler=SamplerSettings(temperature=3, max_tokens=40, rows=24), count=100)
    record = Seeder(settings, Format.of(Grammar.from_lark("start: /[abc]+/"))).write(tmp_path, 1)
    assert (len(record.seeds), record.shortfall) == (100, None)
    assert left_over[0] > 0
    assert left_over[-1] == 0
