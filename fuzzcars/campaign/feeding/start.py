"""Making the feeder of a run, with the sources that the run has asked for."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from fuzzcars.campaign.campaign import Campaign
from fuzzcars.campaign.feeding.deaths import Deaths
from fuzzcars.campaign.feeding.feeder import Feeder
from fuzzcars.campaign.feeding.model_process import Order, model_beside
from fuzzcars.campaign.stages import Stages
from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.target import Build
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.formats import Format
from fuzzcars.learning import Learner, harvest_roots
from fuzzcars.seeding.choosing import model_for_a_budget

_SECONDS_FOR_A_C_TRIAL, _SECONDS_FOR_A_PYTHON_TRIAL = 0.15, 0.5
"""An input that takes longer while learning is run again by the executor, under the user's timeout."""
_SHARE_TO_LEARN_FIRST = 1 / 3
_MOST_SECONDS_TO_LEARN_FIRST = 20


@contextmanager
def start_feeder(
    campaign: Campaign, build: Build, record: RunRecord, stages: Stages, progress: Progress
) -> Iterator[Feeder | None]:
    """None if the target does not start. The engine then meets the same, and can say why."""
    sitting, format, folder = record.fuzzings[-1], campaign.format, campaign.folder
    rng = random.Random(campaign.random_seed)
    patience = _SECONDS_FOR_A_C_TRIAL if build.library else _SECONDS_FOR_A_PYTHON_TRIAL
    limits = replace(sitting.settings, timeout=min(sitting.settings.timeout, patience))
    with ExitStack() as cleanup:
        tracer = cleanup.enter_context(CoverageTracer(build, limits, stages.caveats, is_hasty=True))
        try:
            tracer.trace(b"")
        except BrokenRunError:
            yield None
            return
        learner = model = None
        if campaign.learning:
            roots = harvest_roots(build) if campaign.use_examples else []
            learner = Learner(format, tracer, roots, rng, folder.learned)
        if format and sitting.settings.mutator == "grammar":
            _tell_of_unusable_hints(format, folder.learned, progress)
        seeding = campaign.seeding
        if campaign.has_budget and seeding and seeding.sampler.method != "random":
            if campaign.may_choose_model:
                seeding = replace(seeding, model=model_for_a_budget(format, sitting.settings))
            order = Order(Parcel.pack(build, format, travels=False), seeding, limits, rng.getrandbits(32))
            model = cleanup.enter_context(model_beside(order, folder, record, progress))
        deaths = Deaths(stages.findings, stages.caveats, sitting.settings.timeout)
        feeder = Feeder(sitting, format, folder, stages.corpus, deaths, tracer, learner, model)
        feeder.take_starting(stages.inputs_that_count())
        if not campaign.has_budget:
            seconds = min(sitting.settings.time * _SHARE_TO_LEARN_FIRST, _MOST_SECONDS_TO_LEARN_FIRST)
            feeder.learn_first(seconds, progress)
        yield feeder


def _tell_of_unusable_hints(format: Format, learned: Path, progress: Progress) -> None:
    """The workers pass over such a file without a word, since the user may be in the middle of an edit."""
    try:
        Format.of(format.grammar, learned)
    except InputError as error:
        progress.note(f"The mutator does not use {learned.name} until it is corrected or deleted. {error}")
