"""What only a GPU can show. The networks have random weights, so only a tokenizer is downloaded."""

import copy

import pytest
import torch

from fuzzcars import FuzzcarsError, Grammar, Model, Prompt, Request, SamplerSettings, make_sampler, sample
from fuzzcars.core.records.seeding import METHODS
from fuzzcars.model.rows import Row
from tests.model.networks import tiny_network
from tests.sampling.languages import FAIL, MIXED_LENGTHS, PASS, Language, TableModel

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
EXACT = ["rs", "rsft", "ars", "cars"]


class TableOnGpu(TableModel):
    device = torch.device("cuda")

    def logits(self, rows):
        return super().logits(rows).to(self.device)


@pytest.fixture(scope="module")
def table():
    model = TableOnGpu()
    return Language(model, MIXED_LENGTHS, model.after)


@pytest.mark.parametrize("method", EXACT)
def test_tokens_drawn_on_the_gpu_fit(table, method):
    assert table.p_value(table.draw(method, 3000, each=100, rows=512)) > PASS


def test_mcmc_and_smc_converge_on_the_gpu(table):
    assert table.p_value(table.draw("mcmc", 600, steps=25, proposal="priority", rows=300)) > PASS
    one, many = (table.divergence(table.draw("smc", 500, particles=n, rows=1024)) for n in (1, 32))
    assert many < one / 8


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_whole_loop_fits_the_librarys_float32(tokenizer, dtype):
    network = tiny_network("llama", tokenizer, initializer_range=0.08).cuda()
    bias = torch.full([len(tokenizer)], -30.0, device="cuda")
    bias[[*tokenizer.convert_tokens_to_ids(["a", "b", "c", "ab", "bb"]), tokenizer.eos_token_id]] = 0
    network.lm_head.bias = torch.nn.Parameter(bias)
    model = Model(copy.deepcopy(network).to(dtype), tokenizer)
    prompt = model.encode_prompt(Prompt(""))

    @torch.inference_mode()
    def logits_after(tokens):
        return network(torch.tensor([[*prompt, *tokens]], device="cuda")).logits[0, -1].cpu()

    language = Language(model, MIXED_LENGTHS, logits_after)
    assert model.is_batched
    assert language.p_value(language.draw("cars", 4000, each=100)) > PASS
    assert language.p_value(language.draw("gcd", 4000)) < FAIL


@pytest.mark.parametrize("method", [method for method in METHODS if method != "random"])
def test_the_same_seed_gives_the_same_samples(tokenizer, method):
    model = Model(tiny_network("llama", tokenizer).cuda().bfloat16(), tokenizer)
    grammar = Grammar.from_lark(r"start: /[ -~]+/")

    def draw(seed):
        request = Request(Prompt("Write."), 8, stop_at="e")
        sampler = make_sampler(model, grammar, SamplerSettings(method=method, max_tokens=40, steps=2), seed)
        return [(drawn.tokens, drawn.logprob) for drawn in sampler.run([request])]

    assert draw(1) == draw(1) != draw(2)


def test_a_folder_loads_onto_the_gpu_in_bfloat16(tokenizer, tmp_path):
    tiny_network("llama", tokenizer).bfloat16().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = Model.load(tmp_path)
    assert (model.device.type, model.precision, model.is_batched) == ("cuda", "bfloat16", True)
    assert model.batch(1).logits([Row((7, 8), [9])]).isfinite().all()


def test_rows_that_do_not_fit_are_explained(tokenizer):
    model = Model(tiny_network("llama", tokenizer).cuda(), tokenizer)
    with pytest.raises(FuzzcarsError, match="out of memory"):
        sample(model, Grammar.load("json"), rows=10**9)
