import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

from hypothesis import given
from hypothesis import strategies as st

from fuzzcars.campaign.feeding.curator import Curator
from fuzzcars.campaign.feeding.deaths import Deaths
from fuzzcars.campaign.feeding.feeder import Feeder
from fuzzcars.campaign.feeding.model_process import Answer, ModelProcess
from fuzzcars.campaign.feeding.shares import Account, Shares
from fuzzcars.core.caveats import Caveats
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT
from fuzzcars.core.records.fuzzing import Fuzzing, FuzzSettings
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.records.seeding import Seeding, SeedingSettings
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.findings.store import now
from fuzzcars.formats import Format
from fuzzcars.learning.favourites import Favourites


@given(st.lists(st.tuples(st.integers(1, 2**40), st.floats(0.001, 1)), min_size=1, max_size=40))
def test_the_favourites_take_every_edge(traces):
    favourites = Favourites()
    for number, (features, seconds) in enumerate(traces):
        favourites.add(b"%d" % number, features, seconds, number)
    taken = 0
    for data in favourites.weights(len(traces)):
        taken |= traces[int(data)][0]
    assert taken == favourites.covered


def test_a_quick_input_with_rare_edges_weighs_most():
    favourites = Favourites()
    favourites.add(b"common", 0b0001, 0.001, 0)
    favourites.add(b"rare", 0b0011, 0.001, 0)
    favourites.add(b"slow", 0b0101, 0.1, 0)
    weights = favourites.weights(1)
    assert weights[b"rare"] > weights[b"common"] > weights[b"slow"]


def test_a_long_mutant_is_trimmed_and_then_spare_while_a_users_input_never_is(project):
    curator = Curator(Format.load(project.grammar).grammar, project.tracer, CampaignFolder(project.root))
    users, mutant = b"1;" * 400, b"1;" * 200 + b'shout("x");' + b"1;" * 20
    curator.take(users, is_mutant=False)
    assert curator.take(mutant, is_mutant=True)
    shorter = curator.trim_next()
    assert b"shout" in shorter
    assert len(shorter) < len(mutant) / 2
    curator.take(shorter, is_mutant=True)
    assert curator.spare_mutants() == {input_name(mutant)}


def test_time_goes_to_the_source_that_earns_and_none_starves():
    fuzzing, rich, poor = Account(), Account(), Account()
    shares = Shares(fuzzing, [rich, poor], cores=1)
    for _ in range(1000):
        shares.advance(0.1)
        worker = next((account for account in (poor, rich) if account.is_due), fuzzing)
        worker.charge(0.1)
        worker.reward(1 if worker is rich else 0)
    assert rich.seconds > 60
    assert fuzzing.seconds > 25
    assert 1 < poor.seconds < 5


def test_the_good_parts_of_a_refused_text_are_kept(project):
    learner = project.learner(harvest=False)
    finds = list(learner.mend('print(repeat("ab", 2));'))
    assert any(data.startswith(b"repeat(") for data in finds)


def test_a_fault_that_the_model_meets_as_the_budget_ends_is_examined(tmp_path):
    def work(*_):
        time.sleep(0.1)
        news = Seeding(settings=SeedingSettings(), random_seed=0, grammar="", grammar_sha256="")
        return Answer([], [], deaths.pop(0), 0.1, 0, news)

    deaths, folder, findings = [[], [(b"fatal", None)]], CampaignFolder(tmp_path), Mock(all=[])
    sitting = Fuzzing(settings=FuzzSettings(), random_seed=0, started=now())
    tracer = Mock(deaths=list, also_slow={})
    with ThreadPoolExecutor(1) as thread:
        pool = Mock(submit=lambda *_: thread.submit(work))
        model = ModelProcess(pool, Mock(limits=sitting.settings), folder, RunRecord(), SILENT)
        model.load()
        model.work([], [])
        judge = Deaths(findings, Caveats(), 5)
        Feeder(sitting, None, folder, Corpus(folder), judge, tracer, None, model).finish()
    findings.examine.assert_called_once_with([(b"fatal", None)], "seeding")
