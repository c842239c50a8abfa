"""Opening a comparison's folder: a new record, or the saved one if it asks the same question."""

from collections.abc import Iterator

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.core.records import load_record
from fuzzcars.core.records.comparison import Comparison, Plan
from fuzzcars.corpus.folder import CampaignFolder

# A checkout may move. What counts is that the target's version stays.
_MAY_CHANGE = ("target_spec",)


def open_comparison(
    folder: CampaignFolder, plan: Plan, trials: int, keep_random_seed: bool, keep_language: bool = False
) -> Comparison:
    """With `keep_random_seed`, the saved random seed wins over the plan's, which nobody chose.

    `keep_language` does the same for the name of the language.
    """
    if folder.record.exists():
        raise InputError(f"{folder.root} holds a run, not a comparison.", "Choose another --out.")
    if not folder.comparison.exists():
        return Comparison(plan=plan, trials_wanted=trials)
    record = load_record(folder.comparison, Comparison)
    if keep_random_seed:
        plan = msgspec.structs.replace(plan, random_seed=record.plan.random_seed)
    if keep_language:
        seeding = msgspec.structs.replace(plan.seeding, language=record.plan.seeding.language)
        plan = msgspec.structs.replace(plan, seeding=seeding)
    plan = msgspec.structs.replace(plan, counts_whole_files=record.plan.counts_whole_files)
    if record.plan.format_digest is None:  # format 1 did not record it
        record.plan = msgspec.structs.replace(record.plan, format_digest=plan.format_digest)
    if changes := list(_changes(record.plan, plan)):
        raise InputError(
            f"{folder.root} holds a comparison with other settings: {'; '.join(changes)}.",
            "Repeat its settings to continue it, or choose another --out.",
        )
    record.plan = plan
    record.trials_wanted = max([trials, *(trial.number for trial in record.trials)])
    return record


def _changes(saved: msgspec.Struct, asked: msgspec.Struct) -> Iterator[str]:
    for name, before in msgspec.structs.asdict(saved).items():
        now = getattr(asked, name)
        if isinstance(before, msgspec.Struct):
            yield from _changes(before, now)
        elif before != now and name == "format_digest":
            yield "the grammar's hints or examples, or the target's own inputs, have changed"
        elif before != now and name not in _MAY_CHANGE:
            yield f"{name.replace('_', ' ')} was {_shown(before)}, not {_shown(now)}"


def _shown(value: object) -> str:
    text = ",".join(value) if isinstance(value, tuple) else str(value)
    return "unset" if value in (None, ()) else text[:80]
