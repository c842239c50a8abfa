"""Networks of real architectures, small enough to make for each test."""

import torch
from transformers import AutoConfig, AutoModelForCausalLM

TINY = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
}


def tiny_network(architecture, tokenizer, **options):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        architecture, eos_token_id=2, **TINY | {"vocab_size": len(tokenizer)} | options
    )
    return AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()


def passes_of(network):
    """A list that gains the tokens of each pass from now on."""
    passes = []
    network.get_input_embeddings().register_forward_pre_hook(lambda _, ids: passes.append(ids[0][0].tolist()))
    return passes
