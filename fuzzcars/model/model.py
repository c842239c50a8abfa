"""A causal language model: its vocabulary, its prompts and its batches."""

from pathlib import Path
from typing import Any

import llguidance.hf
import torch
from transformers import PreTrainedModel

from fuzzcars.core.errors import InputError
from fuzzcars.core.records.seeding import DEFAULT_MODEL, Prompt
from fuzzcars.grammar.masks import Vocabulary
from fuzzcars.model.attention import FUSED_DEVICES, IMPLEMENTATION
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.packing import pack_linear_layers
from fuzzcars.model.plain_batch import PlainBatch
from fuzzcars.model.rows import Batch, Row, Tokens
from fuzzcars.model.shared_batch import SharedBatch

_CPU_ROWS = 128
_MAX_GPU_ROWS = 512
_USEFUL_CONTEXT = 2048
"""A model whose attention stays plain for fewer tokens than this is better served by the slow batch."""


class Model:
    """A model that is ready to sample from. Make one with `Model.load`."""

    def __init__(self, network: PreTrainedModel, tokenizer: Any, revision: str | None = None) -> None:
        """Takes over a transformers model, and may change its layers."""
        self.revision = revision
        self.device = network.device
        self._network = network
        self._tokenizer = tokenizer
        self._config = network.config.get_text_config()
        self.vocabulary = _vocabulary(network, tokenizer)
        self.context: int = getattr(self._config, "max_position_embeddings", None) or 2**20
        """How many tokens a prompt and its completion may have together."""

        plain_span = _plain_attention_span(self._config) or self.context
        self.is_batched = plain_span >= min(self.context, _USEFUL_CONTEXT) and _share_prompts(network)
        """False if rows must run one by one, which is as exact but many times slower."""
        if self.is_batched:
            self.context = min(self.context, plain_span)

    @classmethod
    def load(cls, name: str | Path = DEFAULT_MODEL, device: str | None = None) -> "Model":
        """Load a Hugging Face `name[@revision]` or a folder, by default onto a GPU if there is one."""
        return cls(*read_model(str(name), choose_device(device)))

    def encode_prompt(self, prompt: Prompt) -> Tokens:
        tokenizer = self._tokenizer
        if tokenizer.chat_template:
            question = {"role": "user", "content": prompt.message}
            chat = [question]
            for example in prompt.examples:
                chat += {"role": "assistant", "content": example}, question
            text = tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        elif prompt.examples or prompt.lead_in:
            text = "\n\n".join([prompt.message, *prompt.examples, ""])
        else:
            text = prompt.message
        tokens = tokenizer.encode(text + prompt.lead_in, add_special_tokens=not tokenizer.chat_template)
        return tuple(tokens) or (min(self.vocabulary.end_tokens),)

    def default_rows(self, max_tokens: int) -> int:
        """As many rows as keep the device busy. On a GPU, as many as fit in half of its free memory."""
        if not self.is_batched:
            return 1
        if self.device.type != "cuda":
            return _CPU_ROWS
        config = self._config
        heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        cache = (
            2 * config.num_hidden_layers * heads * width * self._network.dtype.itemsize * max_tokens * 3 // 2
        )
        drawing = 24 * len(self.vocabulary)
        fitting = torch.cuda.mem_get_info(self.device)[0] // 2 // (cache + drawing)
        # A power of two, so that a little more or less free memory does not change the samples.
        return min(_MAX_GPU_ROWS, 1 << max(fitting.bit_length() - 1, 0))

    def batch(self, max_rows: int) -> Batch:
        return SharedBatch(self._network, max_rows) if self.is_batched else PlainBatch(self._network)


def _vocabulary(network: PreTrainedModel, tokenizer: Any) -> Vocabulary:
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])} - {None}
    if not ends:
        raise InputError("The model has no end-of-sequence token, so its texts could never end.")
    width = network.config.get_text_config().vocab_size
    try:
        return Vocabulary(
            llguidance.hf.from_tokenizer(tokenizer, n_vocab=width, eos_token=sorted(ends)), ends
        )
    except ValueError as error:
        raise InputError(f"The model's tokens cannot be matched against a grammar: {error}") from error


def _plain_attention_span(config: Any) -> int | None:
    """The length past which windows, chunks or rescaled positions set in. A short probe would miss them."""
    limits = [getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size")]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        limits.append(rope["original_max_position_embeddings"])
    return min(filter(None, limits), default=None)


def _share_prompts(network: PreTrainedModel) -> bool:
    """Switch the network to shared attention, if that gives the logits that its own attention gives."""
    if network.device.type not in FUSED_DEVICES:
        return False
    own_attention = network.config._attn_implementation
    expected = _probe(PlainBatch(network))
    # In half precision, two right answers differ by rounding alone.
    tolerance = 1e-3 if network.dtype == torch.float32 else 0.1

    try:
        network.set_attn_implementation(IMPLEMENTATION)
        error = _probe(SharedBatch(network, max_rows=2)) - expected
        agrees = bool(error.std() <= tolerance * expected.std())
    except Exception:  # an architecture that is not served can fail anywhere in its own code
        agrees = False
    if not agrees:
        network.set_attn_implementation(own_attention)
        return False
    if (
        network.device.type == "cpu"
        and network.dtype == torch.float32
        and torch.backends.mkldnn.is_available()
    ):
        pack_linear_layers(network, _CPU_ROWS)
    return True


def _probe(batch: Batch) -> torch.Tensor:
    """Logits over two steps of two rows, which come out wrong if rows mix or lose their past."""
    rows = [Row(tuple(range(40, 52)), [60, 61, 62]), Row(tuple(range(70, 75)), [])]
    first = batch.logits(rows)
    for row in rows:
        row.tokens.append(80)
    return torch.cat([first, batch.logits(rows)]).float()
