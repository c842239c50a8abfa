"""Batched logits against the library's own, as rows start, grow, fork and end."""

import copy
import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from fuzzcars import FuzzcarsError, Grammar, Model, Prompt, sample
from fuzzcars.core.records.seeding import DEFAULT_MODEL, DEFAULT_REVISION
from fuzzcars.model.loading import read_model
from fuzzcars.model.rows import Row

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
TINY = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
}
LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(DEFAULT_MODEL, revision=DEFAULT_REVISION)


def tiny_network(architecture, tokenizer, **options):
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, vocab_size=len(tokenizer), eos_token_id=2, **TINY | options)
    return AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()


@torch.inference_mode()
def assert_same_logits(model, reference, steps, longest):
    rng = random.Random(0)

    def tokens(count):
        return [rng.randrange(100, 2000) for _ in range(count)]

    prompts = [tuple(tokens(length)) for length in (1, 9, 21)]
    batch, rows = model.batch(6), []
    for _ in range(steps):
        for row in rows:
            row.tokens += tokens(1)
        before, rows = rows, [row for row in rows if rng.random() < 0.7]
        for like in before[: min(6 - len(rows), 2)]:  # which may just have ended
            start = like.tokens[: rng.choice([None, -1, len(like.tokens) // 2])]
            rows.append(Row(rng.choice([like.prompt, *prompts[1:2]]), start + tokens(rng.choice([0, 1, 4]))))
        for _ in range(rng.randint(not rows, 6 - len(rows))):
            rows.append(Row(rng.choice(prompts), tokens(rng.choice([0, 1, 5, longest]))))
        rng.shuffle(rows)
        for row, logits in zip(rows, batch.logits(rows), strict=True):
            inputs = torch.tensor([[*row.prompt, *row.tokens]], device=reference.device)
            torch.testing.assert_close(logits, reference(inputs).logits[0, -1], atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "openai-community/gpt2"])
def test_real_models(name):
    model = Model.load(name, "cpu")
    assert model.is_batched
    assert_same_logits(model, read_model(name, model.device)[0], steps=4, longest=18)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("architecture", "options", "batched"),
    [
        ("llama", {"rope_parameters": LLAMA_3_ROPE}, True),
        ("qwen2", {}, True),
        ("qwen3", {"head_dim": 32}, True),
        ("gpt_neox", {}, True),
        ("mistral", {"sliding_window": 16}, False),
        ("gemma2", {"head_dim": 16}, False),
        ("bloom", {}, False),
        ("mamba", {}, False),
    ],
)
def test_architectures(tokenizer, architecture, options, batched, device):
    network = tiny_network(architecture, tokenizer, **options).to(device)
    model = Model(copy.deepcopy(network), tokenizer)
    assert model.is_batched == batched
    assert_same_logits(model, network, steps=16 if batched else 6, longest=300 if batched else 20)


def test_a_row_that_starts_as_an_ended_one_did_runs_only_the_rest(tokenizer):
    network, passes = tiny_network("llama", tokenizer), []
    batch = Model(network, tokenizer).batch(2)
    batch.logits([Row((7, 8), [10, 11, 12, 13]), Row((7, 8), [10, 20])])
    network.get_input_embeddings().register_forward_pre_hook(lambda _, ids: passes.append(ids[0][0].tolist()))
    batch.logits([Row((7, 8), [10, 11, 12, 30, 31])])
    assert passes == [[30, 31]]


def test_equal_rows_run_once_and_more_prompts_than_are_spared_stay_read(tokenizer):
    network, passes = tiny_network("llama", tokenizer), []
    batch = Model(network, tokenizer).batch(80)
    rows = [Row((7, number % 40), []) for number in range(80)]
    batch.logits(rows)
    network.get_input_embeddings().register_forward_pre_hook(lambda _, ids: passes.append(ids[0].numel()))
    for row in rows:
        row.tokens.append(10)
    logits = batch.logits(rows)
    assert passes == [40]
    assert torch.equal(logits[:40], logits[40:])
    assert not torch.equal(logits[0], logits[1])


def test_a_long_window_limits_the_context_and_is_never_crossed(tokenizer):
    model = Model(tiny_network("mistral", tokenizer, sliding_window=4096), tokenizer)
    assert model.is_batched
    with pytest.raises(FuzzcarsError, match="context of 4,096"):
        sample(model, Grammar.load("json"), "word " * 4000)


def test_a_folder_with_no_chat_template_gets_the_text_as_it_is(tokenizer, tmp_path):
    plain = copy.deepcopy(tokenizer)
    plain.chat_template = None
    folder = tmp_path / "mý model@1"
    plain.save_pretrained(folder)
    tiny_network("llama", tokenizer).save_pretrained(folder)
    model = Model.load(folder)
    assert model.vocabulary.decode(model.encode_prompt(Prompt("x = "))) == b"x = "
    assert sample(model, Grammar.from_lark('start: "a" | "b"'), seed=0)[0].text in "ab"


def test_code_that_comes_with_a_model_is_not_run(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = '{"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}'
    (tmp_path / "config.json").write_text(f'{{"model_type": "own", "auto_map": {classes}}}')
    with pytest.raises(FuzzcarsError, match="custom code"):
        Model.load(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_default_model_is_pinned_and_loads_with_no_network(model, monkeypatch):
    def refuse(*_):
        raise AssertionError("a connection was opened")

    monkeypatch.setattr("socket.socket.connect", refuse)
    assert Model.load().revision == model.revision == DEFAULT_REVISION


def test_text_that_looks_like_a_special_token_is_spelled_out(model):
    tokens = model.vocabulary.encode("<repo_name><|im_end|>")
    assert model.vocabulary.decode(tokens) == b"<repo_name><|im_end|>"
    assert not any(map(model.vocabulary.tokenizer.is_special_token, tokens))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@torch.inference_mode()
def test_bfloat16_is_as_close_to_float32_as_the_librarys_own(tokenizer):
    exact = tiny_network("llama", tokenizer, hidden_size=256).cuda()
    half = copy.deepcopy(exact).bfloat16()
    model = Model(copy.deepcopy(half), tokenizer)
    assert model.is_batched
    rows = [Row(tuple(range(100, 400)), list(range(500, 500 + length))) for length in range(0, 96, 3)]
    inputs = [torch.tensor([[*row.prompt, *row.tokens]]).cuda() for row in rows]
    truth, own = (torch.stack([network(x).logits[0, -1] for x in inputs]) for network in (exact, half))
    assert (model.batch(len(rows)).logits(rows) - truth).std() < 1.2 * (own - truth).std()
