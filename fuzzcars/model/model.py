"""A causal language model: its vocabulary, its prompts and its batches."""

from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel

from fuzzcars.core.errors import InputError
from fuzzcars.core.records.seeding import DEFAULT_MODEL, Precision, Prompt
from fuzzcars.model.batchable import plain_attention_span, share_attention
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.packing import pack_linear_layers
from fuzzcars.model.plain_batch import PlainBatch
from fuzzcars.model.precision import fast_precisions
from fuzzcars.model.prompting import prompt_text
from fuzzcars.model.rows import Batch, Tokens
from fuzzcars.model.shared_batch import SharedBatch
from fuzzcars.model.tokens import drops_first_space, read_vocabulary

_CPU_ROWS = 128
_MAX_GPU_ROWS = 512
_USEFUL_CONTEXT = 2048
"""A model whose attention stays plain for fewer tokens than this is better served by the slow batch."""


class Model:
    """A model that is ready to sample from. Make one with `Model.load`."""

    def __init__(
        self,
        network: PreTrainedModel,
        tokenizer: Any,
        revision: str | None = None,
        precision: Precision | None = None,
    ) -> None:
        """Takes over a transformers model, and may change its layers. Only for int8 are they converted."""
        self.precision: Precision = precision or (
            "bfloat16" if network.dtype == torch.bfloat16 else "float32"
        )
        """The numbers in which it computes."""
        self.revision = revision
        self.device = network.device
        self._network = network
        self._tokenizer = tokenizer
        config = network.config.get_text_config()
        self.vocabulary = read_vocabulary(network, tokenizer)
        self._drops_first_space = drops_first_space(tokenizer)
        self.context: int = getattr(config, "max_position_embeddings", None) or 2**20
        """How many tokens a prompt and its completion may have together."""

        plain_span = plain_attention_span(config) or self.context
        is_plain = plain_span >= min(self.context, _USEFUL_CONTEXT)
        self._stored_for_a_token = share_attention(network) if is_plain else 0
        self.is_batched = self._stored_for_a_token > 0
        """False if rows must run one by one, which is as exact but many times slower."""
        if self.is_batched:
            self.context = min(self.context, plain_span)
            if _packs(self.device, self.precision):
                pack_linear_layers(network, self.precision, _CPU_ROWS)
        elif precision == "int8":
            raise InputError("This model cannot be batched, which int8 needs.", "Leave out --precision.")

    @classmethod
    def load(
        cls, name: str | Path = DEFAULT_MODEL, device: str | None = None, precision: Precision | None = None
    ) -> "Model":
        """Load a Hugging Face `name[@revision]` or a folder, by default onto a GPU if there is one."""
        return cls(*read_model(str(name), choose_device(device), precision))

    def encode_prompt(self, prompt: Prompt) -> Tokens:
        tokenizer = self._tokenizer
        tokens = tokenizer.encode(
            prompt_text(tokenizer, prompt), add_special_tokens=not tokenizer.chat_template
        )
        if (last := max(tokens, default=0)) >= len(self.vocabulary):
            raise InputError(
                f"The model cannot read {tokenizer.decode([last])!r}.", "Take it out of the prompt."
            )
        return tuple(tokens) or (min(self.vocabulary.end_tokens),)

    def drops_space_after(self, prompt: Prompt) -> bool:
        """Whether a space at the start of the next token only marks the start of an answer."""
        return self._drops_first_space and bool(self._tokenizer.chat_template) and not prompt.lead_in

    def default_rows(self, max_tokens: int) -> int:
        """As many rows as keep the device busy. On a GPU, as many as fit in half of its free memory."""
        if not self.is_batched:
            return 1
        if self.device.type != "cuda":
            return _CPU_ROWS
        cache = self._stored_for_a_token * max_tokens * 3 // 2
        drawing = 24 * len(self.vocabulary)
        fitting = torch.cuda.mem_get_info(self.device)[0] // 2 // (cache + drawing)
        # A power of two, so that a little more or less free memory does not change the samples.
        return min(_MAX_GPU_ROWS, 1 << max(fitting.bit_length() - 1, 0))

    def batch(self, max_rows: int) -> Batch:
        if not self.is_batched:
            return PlainBatch(self._network)
        value_dtype = torch.bfloat16 if self.precision == "int8" else self._network.dtype
        return SharedBatch(self._network, max_rows, value_dtype)


def _packs(device: torch.device, precision: Precision) -> bool:
    return (
        device.type == "cpu" and torch.backends.mkldnn.is_available() and precision in fast_precisions(device)
    )
