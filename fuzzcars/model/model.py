"""A causal language model: its vocabulary, its prompts and its batches."""

from pathlib import Path
from typing import Any

import llguidance.hf
import torch
from transformers import PreTrainedModel

from fuzzcars.core.errors import InputError
from fuzzcars.core.records.seeding import DEFAULT_MODEL, Precision, Prompt
from fuzzcars.grammar.masks import Vocabulary
from fuzzcars.model.batchable import plain_attention_span, share_attention
from fuzzcars.model.loading import choose_device, read_model
from fuzzcars.model.packing import pack_linear_layers
from fuzzcars.model.plain_batch import PlainBatch
from fuzzcars.model.precision import fast_precisions
from fuzzcars.model.rows import Batch, Tokens
from fuzzcars.model.shared_batch import SharedBatch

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
        self._config = network.config.get_text_config()
        self.vocabulary = _vocabulary(network, tokenizer)
        self.context: int = getattr(self._config, "max_position_embeddings", None) or 2**20
        """How many tokens a prompt and its completion may have together."""

        plain_span = plain_attention_span(self._config) or self.context
        self.is_batched = plain_span >= min(self.context, _USEFUL_CONTEXT) and share_attention(network)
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
        if not self.is_batched:
            return PlainBatch(self._network)
        value_dtype = torch.bfloat16 if self.precision == "int8" else self._network.dtype
        return SharedBatch(self._network, max_rows, value_dtype)


def _packs(device: torch.device, precision: Precision) -> bool:
    return (
        device.type == "cpu" and torch.backends.mkldnn.is_available() and precision in fast_precisions(device)
    )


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
