"""Batched logits against the library's own, as rows start, grow, fork and end."""

import copy
import random
from collections import Counter

import pytest
import torch

from fuzzcars import FuzzcarsError, Grammar, Model, Prompt, sample
from fuzzcars.core.records.seeding import DEFAULT_MODEL, DEFAULT_REVISION
from fuzzcars.model import batchable, cpu_slots, shared_batch
from fuzzcars.model.cpu_slots import CpuSlots
from fuzzcars.model.gpu_slots import GpuSlots
from fuzzcars.model.loading import read_model
from fuzzcars.model.rows import Row
from tests.model.networks import passes_of, tiny_network

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]
LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
LATENT = {
    "num_key_value_heads": 4,
    "kv_lora_rank": 8,
    "q_lora_rank": 8,
    "qk_rope_head_dim": 8,
    "qk_nope_head_dim": 16,
    "v_head_dim": 12,
}


def assert_same_logits(model, reference, steps, longest):
    for ours, theirs in logits_of_changing_rows(model, [reference], steps, longest):
        torch.testing.assert_close(ours, theirs, atol=2e-3, rtol=1e-4)


@torch.inference_mode()
def logits_of_changing_rows(model, references, steps, longest):
    """For each row of each step, the batch's logits and then those of each reference."""
    rng = random.Random(0)

    def tokens(count):
        return [rng.randrange(100, 2000) for _ in range(count)]

    prompts = [tuple(tokens(length)) for length in (1, 9, 21, 50)]
    prompts += [
        prompts[-1][:shared] + tuple(tokens(rest)) for shared, rest in [(45, 3), (45, 9), (30, 0), (20, 40)]
    ]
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
            inputs = torch.tensor([[*row.prompt, *row.tokens]], device=model.device)
            yield logits, *(reference(inputs, logits_to_keep=1).logits[0, -1] for reference in references)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "openai-community/gpt2"])
def test_real_models(name):
    model = Model.load(name, "cpu", "float32")
    assert model.is_batched
    assert_same_logits(model, read_model(name, model.device, "float32").network, steps=3, longest=18)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("architecture", "options", "batched"),
    [
        ("llama", {"rope_parameters": LLAMA_3_ROPE}, True),
        ("llama", {"num_key_value_heads": 1}, True),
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


@pytest.mark.skipif("cuda" not in DEVICES, reason="needs CUDA")
@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("llama", {"hidden_size": 512}),
        ("qwen2", {}),
        ("qwen3", {"head_dim": 32}),
        ("gpt_neox", {}),
        ("gpt2", {}),
        ("gemma", {"head_dim": 256}),
        ("mixtral", {"num_local_experts": 2}),
        ("deepseek_v3", LATENT | {"v_head_dim": 16}),
    ],
)
def test_no_row_in_bfloat16_on_cuda_is_further_off_than_the_librarys(tokenizer, architecture, options):
    exact = tiny_network(architecture, tokenizer, initializer_range=0.05, **options).cuda()
    half = copy.deepcopy(exact).bfloat16()
    model = Model(copy.deepcopy(half), tokenizer)
    assert model.is_batched
    rows = logits_of_changing_rows(model, [half, exact], steps=16, longest=300)
    ours, theirs, truth = map(torch.stack, zip(*rows, strict=True))
    assert (ours - truth).std(1).max() < 1.5 * (theirs - truth).std(1).max()


@pytest.mark.parametrize("slots", [CpuSlots, GpuSlots])
def test_each_kind_of_slots_grows_and_lets_a_text_span_passes(tokenizer, monkeypatch, slots):
    monkeypatch.setattr(shared_batch, "CpuSlots", slots)
    monkeypatch.setattr(shared_batch, "_KNOWN_TOKENS_IN_A_PASS", 50)
    monkeypatch.setattr(cpu_slots, "_FIRST_BLOCKS", 1)
    network = tiny_network("llama", tokenizer)
    model = Model(copy.deepcopy(network), tokenizer)
    assert model.is_batched
    assert_same_logits(model, network, steps=16, longest=130)


TWO_KINDS = ["linear_attention", "full_attention"]
STATE = {"mamba_d_state": 4, "mamba_n_heads": 4, "mamba_d_ssm": 64, "mamba_chunk_size": 8}


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("bloom", {}),
        ("xglm", {"ffn_dim": 96}),
        ("qwen3_5_text", {"layer_types": TWO_KINDS, "head_dim": 16}),
        ("recurrent_gemma", {"block_types": ["recurrent", "attention"], "lru_width": 64}),
        (
            "jamba",
            {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1, "use_mamba_kernels": False},
        ),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
        ("falcon_h1", STATE),
    ],
)
@pytest.mark.parametrize("device", DEVICES)
def test_tokens_that_meet_outside_attention_are_never_batched(
    tokenizer, monkeypatch, architecture, options, device
):
    # As in bfloat16, where rounding hides the error.
    monkeypatch.setattr(batchable, "_gives", lambda *_: True)
    network = tiny_network(architecture, tokenizer, initializer_range=0.02, **options).to(
        device, torch.bfloat16
    )
    assert batchable.share_attention(network) == 0


@pytest.mark.parametrize("device", DEVICES)
def test_latent_attention_is_counted_as_it_is_stored(tokenizer, device):
    network = tiny_network("deepseek_v3", tokenizer, **LATENT).to(device)
    assert batchable.share_attention(copy.deepcopy(network)) == 2 * 4 * (8 + 16 + 12) * 4
    assert_same_logits(Model(copy.deepcopy(network), tokenizer), network, steps=3, longest=40)


def test_a_row_that_starts_as_an_ended_one_did_runs_only_the_rest(tokenizer):
    network = tiny_network("llama", tokenizer)
    batch = Model(network, tokenizer).batch(2)
    batch.logits([Row((7, 8), [10, 11, 12, 13]), Row((7, 8), [10, 20])])
    passes = passes_of(network)
    batch.logits([Row((7, 8), [10, 11, 12, 30, 31])])
    assert passes == [[30, 31]]


def test_equal_rows_run_once_and_more_prompts_than_are_spared_stay_read(tokenizer):
    network = tiny_network("llama", tokenizer)
    batch = Model(network, tokenizer).batch(80)
    rows = [Row((7, number % 40), []) for number in range(80)]
    batch.logits(rows)
    passes = passes_of(network)
    for row in rows:
        row.tokens.append(10)
    logits = batch.logits(rows)
    assert passes == [[10] * 40]
    assert torch.equal(logits[:40], logits[40:])
    assert not torch.equal(logits[0], logits[1])


def test_prompts_that_start_alike_run_that_start_once(tokenizer):
    network = tiny_network("llama", tokenizer)
    batch, start = Model(network, tokenizer).batch(8), tuple(range(100, 140))
    passes = passes_of(network)
    for first in range(200, 280, 8):  # more prompts than are spared
        batch.logits([Row((*start, word, 7, 8), []) for word in range(first, first + 8)])
    batch.logits([Row((*start, *range(300, 350)), [])])
    ran = Counter(token for tokens in passes for token in tokens)
    assert {ran[token] for token in [*start, *range(200, 280), *range(300, 350)]} == {1}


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
