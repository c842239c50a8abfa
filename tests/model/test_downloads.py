"""A model's first download, cut off at each of its files, from a hub on loopback."""

import hashlib
import http.server
import json
import os
import subprocess
import sys
import threading

import pytest
import tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, GPT2Tokenizer

from fuzzcars import FuzzcarsError, Model

FILES = [
    *("config.json", "tokenizer_config.json", "tokenizer.json", "chat_template.jinja"),
    *("model.safetensors", "generation_config.json"),
]
LETTERS = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
WHOLE = {"tokens": 257, "template": "chat", "ends": [7, 256], "revision": "a" * 40}
# The hub's address is read at import, so loading needs a process of its own.
LOAD_EACH_LINE = """
import json, sys, torch
from fuzzcars import FuzzcarsError
from fuzzcars.model.loading import read_model

for line in sys.stdin:
    try:
        network, tokenizer, revision, _ = read_model(line.strip(), torch.device("cpu"))
        ends = network.generation_config.eos_token_id
        loaded = dict(tokens=len(tokenizer), template=tokenizer.chat_template, ends=ends, revision=revision)
    except FuzzcarsError as error:
        loaded = error.cause
    print(json.dumps(loaded), flush=True)
"""


def save_network(architecture, folder):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = AutoConfig.for_model(architecture, vocab_size=257, eos_token_id=256, **sizes)
    network = AutoModelForCausalLM.from_config(config)
    network.generation_config.eos_token_id = WHOLE["ends"]
    network.save_pretrained(folder)


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves one model under any name. From the file `cut_at` on, it refuses every request."""

    def do_GET(self):
        hub = self.server
        hub.requests += 1
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        hub.is_cut |= name == hub.cut_at
        found = name in FILES and not hub.is_cut
        content = (hub.folder / name).read_bytes() if found else b""
        self.send_response(200 if found else 403 if hub.is_cut else 404)
        if not hub.is_cut:
            self.send_header("X-Repo-Commit", hub.main if revision == "main" else revision)
            self.send_header("ETag", hashlib.sha1(content).hexdigest())
        if not found and not hub.is_cut:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder = tmp_path_factory.mktemp("model")
        save_network("llama", server.folder)
        tokenizer = GPT2Tokenizer(vocab={letter: i for i, letter in enumerate(LETTERS)}, merges=[])
        tokenizer.chat_template = WHOLE["template"]
        tokenizer.save_pretrained(server.folder)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def load(hub, tmp_path_factory):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path_factory.mktemp("cache")),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", LOAD_EACH_LINE], env=environment, text=True, **pipes
    ) as loader:

        def load(name, cut_at=None, main=WHOLE["revision"]):
            hub.cut_at, hub.is_cut, hub.main, hub.requests = cut_at, False, main, 0
            print(name, file=loader.stdin, flush=True)
            return json.loads(loader.stdout.readline())

        yield load


@pytest.mark.parametrize("file", FILES)
@pytest.mark.slow
def test_the_next_run_finishes_a_download_that_was_cut_off(hub, load, file):
    name = f"cut/{file}"
    assert load(name, cut_at=file) != WHOLE
    assert load(name) == WHOLE
    assert load(name) == WHOLE
    assert hub.requests == 0


def test_a_download_is_finished_at_the_revision_where_it_began(load):
    load("moving/model", cut_at="generation_config.json")
    assert load("moving/model", main="b" * 40) == WHOLE


def test_a_model_without_its_tokenizer_is_refused(tmp_path):
    save_network("gpt2", tmp_path)
    with pytest.raises(FuzzcarsError, match="no tokenizer"):
        Model.load(tmp_path)
