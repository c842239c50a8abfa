"""Grammar-constrained decoding beside llama.cpp's server, with the same weights, grammar and threads."""

import contextlib
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path

import gguf
import psutil
import torch
from clock import now
from prompts import PROMPTS

from fuzzcars import Grammar, Model, sample
from fuzzcars.model.loading import read_model

_GRAMMAR = r"""
root ::= object
value ::= object | array | string | number | "true" | "false" | "null"
object ::= "{" ws (string ":" ws value ("," ws string ":" ws value)*)? ws "}"
array ::= "[" ws (value ("," ws value)*)? ws "]"
string ::= "\"" ([^"\\\x00-\x1F] | "\\" ["\\/bfnrt])* "\""
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
ws ::= [ \n]*
"""
_MAX_TOKENS = 128
_TEMPERATURE = 0.7


def measure(
    name: str, programs: Path, setups: Sequence[str], texts: int, scratch: Path
) -> Iterator[tuple[str, float]]:
    """Each case and its drawn tokens a second. A setup is a number format and then the server's options."""
    model, grammar = Model.load(name, "cpu"), scratch / "json.gbnf"
    grammar.write_text(_GRAMMAR, "utf-8")
    options = {"temperature": _TEMPERATURE, "max_tokens": _MAX_TOKENS, "seed": 0}
    began = now()
    samples = sample(model, Grammar.load(str(grammar)), PROMPTS["json"], texts, method="gcd", **options)
    yield f"fuzzcars, GCD, {model.precision}", samples.cost.tokens / (now() - began)

    _write_gguf(name, scratch / "model.gguf")
    for setup in setups:
        numbers, *arguments = setup.split()
        weights = scratch / f"{numbers}.gguf"
        quantize = [programs / "llama-quantize", scratch / "model.gguf", weights, numbers, "1"]
        subprocess.run(quantize, check=True, capture_output=True)
        with _server([programs / "llama-server", "--model", weights, *arguments], texts) as (server, address):
            yield (
                f"llama.cpp, {setup}",
                _complete(server, address, model.encode_prompt(PROMPTS["json"]), texts),
            )


@contextlib.contextmanager
def _server(command: list[str | Path], slots: int) -> Iterator[tuple[psutil.Process, str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    sizes = {
        "--threads": torch.get_num_threads(),
        "--parallel": slots,
        "--ctx-size": 256 * slots,
        "--port": port,
    }
    command = [
        *command,
        "--host",
        "127.0.0.1",
        "--cache-ram",
        "0",
        *(str(x) for pair in sizes.items() for x in pair),
    ]
    address = f"http://127.0.0.1:{port}"
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_up(address):
                if server.poll() is not None:
                    raise RuntimeError(f"{command} has ended.")
                time.sleep(0.2)
            yield server, address
        finally:
            server.kill()


def _is_up(address: str) -> bool:
    with contextlib.suppress(OSError), urllib.request.urlopen(f"{address}/health"):
        return True
    return False


def _complete(server: psutil.Process, address: str, prompt: Sequence[int], texts: int) -> float:
    """One request for all texts, so that the server too reads the prompt once."""

    def clock() -> float:
        return sum(server.cpu_times()[:2]) if torch.get_num_threads() == 1 else now()

    wish = {"prompt": prompt, "n_cmpl": texts, "n_predict": _MAX_TOKENS, "grammar": _GRAMMAR}
    wish |= {"temperature": _TEMPERATURE, "samplers": ["temperature"]}
    began = clock()
    with urllib.request.urlopen(f"{address}/completion", json.dumps(wish).encode()) as response:
        return sum(answer["tokens_predicted"] for answer in json.load(response)) / (clock() - began)


def _write_gguf(name: str, path: Path) -> None:
    """For a Llama-shaped model with SmolLM's kind of tokenizer."""
    network, tokenizer, *_ = read_model(name, torch.device("cpu"), "float32")
    config, writer = network.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokens, added = tokenizer.convert_ids_to_tokens(range(len(tokenizer))), tokenizer.get_added_vocab()
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for own_name, weight in network.named_parameters():
        if "q_proj" in own_name or "k_proj" in own_name:  # llama.cpp rotates neighbours, transformers halves
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(own_name, [".weight"]), weight.detach().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
