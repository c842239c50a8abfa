"""bfloat16 and int8: how near they are to float32, and where each is the default."""

import copy
import json

import pytest
import torch

from fuzzcars import FuzzcarsError, Model, Prompt
from fuzzcars.core.records.seeding import DEFAULT_MODEL
from fuzzcars.model.int8 import in_int8
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.precision import default_precision, fast_precisions
from fuzzcars.model.rows import Row
from tests.model.networks import tiny_network

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif("int8" not in fast_precisions(CPU), reason="needs AVX-512 VNNI")
SCRIPT = """CREATE TABLE ships(name TEXT PRIMARY KEY, tons INTEGER, port TEXT REFERENCES ports(city));
INSERT INTO ships VALUES ('Fram', 402, 'Oslo'), ('Vasa', 1210, 'Stockholm');
SELECT port, count(*), max(tons) FROM ships WHERE name LIKE 'F%' GROUP BY port ORDER BY 2 DESC;"""


@pytest.fixture
def processor(monkeypatch):
    def pretend(bfloat16, vnni):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: bfloat16)
        monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: vnni)

    return pretend


@torch.inference_mode()
def test_the_default_precision_is_within_a_hundredth_of_a_nat(model):
    prompt, answer = model.encode_prompt(Prompt("Write some SQL.")), model.vocabulary.encode(SCRIPT)
    reference = read_model(DEFAULT_MODEL, CPU, "float32").network
    exact = reference(torch.tensor([[*prompt, *answer[:-1]]])).logits[0, -len(answer) :].log_softmax(1)
    batch, rows = model.batch(16), [Row(prompt, answer[:length]) for length in range(len(answer))]
    logits = torch.cat([batch.logits(rows[start : start + 16]) for start in range(0, len(rows), 16)])
    assert (exact.exp() * (exact - logits.float().log_softmax(1))).sum(1).mean() < 0.01


@torch.inference_mode()
def test_bfloat16_is_as_close_to_float32_as_the_librarys_own(tokenizer):
    exact = tiny_network("llama", tokenizer, hidden_size=256).to(choose_device(None))
    half = copy.deepcopy(exact).bfloat16()
    model = Model(copy.deepcopy(half), tokenizer)
    assert (model.is_batched, model.precision) == (True, "bfloat16")
    rows = [Row(tuple(range(100, 200)), list(range(500, 500 + length))) for length in range(0, 96, 6)]
    inputs = [torch.tensor([[*row.prompt, *row.tokens]], device=exact.device) for row in rows]
    truth, own = (torch.cat([net(x, logits_to_keep=1).logits[0] for x in inputs]) for net in (exact, half))
    assert (model.batch(len(rows)).logits(rows) - truth).std() < 1.2 * (own - truth).std()


@needs_int8
@pytest.mark.parametrize("width", [576, 100, 7])
@torch.inference_mode()
def test_an_int8_row_is_near_the_product_whatever_the_other_rows_hold(width):
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(width, 130), torch.randn(5, width)
    rows[1] *= 1000
    rows[2] = 0
    (rounded,) = in_int8([linear], 16)
    together = rounded(rows)
    torch.testing.assert_close(together, torch.cat([rounded(row[None]) for row in rows]))
    assert ((together - linear(rows)).norm(dim=1) < 0.02 * linear(rows).norm(dim=1)).all()
    assert (rounded.weight - linear.weight).norm() < 0.02 * linear.weight.norm()


@needs_int8
@torch.inference_mode()
def test_layers_that_share_a_product_may_be_given_any_inputs_in_any_order():
    linears, inputs = [torch.nn.Linear(64, width) for width in (70, 10)], torch.randn(2, 3, 64).unbind()
    shared, apart = in_int8(linears, 16), [in_int8([linear], 16)[0] for linear in linears]
    for layer, given in (0, 0), (1, 0), (1, 0), (1, 0), (0, 1), (1, 0), (0, 0):
        torch.testing.assert_close(shared[layer](inputs[given]), apart[layer](inputs[given]))


@needs_int8
@torch.inference_mode()
def test_an_outlier_does_not_round_the_rest_of_its_row_away():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(256, 64, bias=False), torch.randn(8, 256)
    rows[:, 3], linear.weight[:, 3] = 300, 0
    exact = linear(rows)
    assert (in_int8([linear], 16)[0](rows) - exact).norm() < 0.25 * exact.norm()


@pytest.mark.parametrize(
    ("bfloat16", "vnni", "name", "published_in", "expected"),
    [
        (True, True, DEFAULT_MODEL, torch.bfloat16, "int8"),
        (True, False, DEFAULT_MODEL, torch.bfloat16, "bfloat16"),
        (False, False, DEFAULT_MODEL, torch.bfloat16, "float32"),
        (True, True, "not/measured", torch.bfloat16, "bfloat16"),
        (True, True, "not/measured", torch.float32, "float32"),
    ],
)
def test_the_default_suits_processor_and_model(processor, bfloat16, vnni, name, published_in, expected):
    processor(bfloat16, vnni)
    assert default_precision(name, published_in, CPU) == expected


def test_a_precision_that_cannot_be_had_is_refused(processor, tokenizer):
    with pytest.raises(FuzzcarsError, match="cannot be batched"):
        Model(tiny_network("bloom", tokenizer), tokenizer, precision="int8")
    with pytest.raises(FuzzcarsError, match="precision"):
        Model.load(precision="int4")
    processor(bfloat16=False, vnni=False)
    with pytest.raises(FuzzcarsError, match="VNNI"):
        Model.load(device="cpu", precision="int8")


@pytest.mark.parametrize("precision", fast_precisions(CPU))
@torch.inference_mode()
def test_giving_back_a_checkpoints_pages_spares_tied_weights(tokenizer, tmp_path, precision):
    network = tiny_network("qwen2", tokenizer, tie_word_embeddings=True, initializer_range=0.05).bfloat16()
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = Model.load(tmp_path, "cpu", precision)
    expected = network.float()(torch.tensor([[5000, 6000, 7000]])).logits[0, -1]
    assert model.precision == precision
    assert (model.batch(1).logits([Row((5000, 6000), [7000])]) - expected).std() < 0.05 * expected.std()


ODD = {"quantization_config": {"quant_method": "odd"}}


@pytest.mark.parametrize(
    "config", [{"model_type": "llama", **ODD}, {"model_type": "gemma3", "text_config": ODD}]
)
def test_an_unknown_quantization_is_refused(tokenizer, tmp_path, config):
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(FuzzcarsError, match="'odd' is unknown"):
        Model.load(tmp_path)
