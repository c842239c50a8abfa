"""Finding a model's files and reading them. No code that comes with a model is ever run."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedModel
from transformers.quantizers.auto import AutoHfQuantizer

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.records.seeding import LAST_MODEL_FILE, PINNED_REVISIONS, Precision
from fuzzcars.model.precision import check_precision, default_precision

_OTHER_WAYS = "Name another with --model, or use --method random, which needs none."


class Checkpoint(NamedTuple):
    network: PreTrainedModel
    tokenizer: Any
    revision: str | None
    precision: Precision


def choose_device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"Cannot use the device {name!r}: {_first_line(error)}", "Try --device cpu."
        ) from error
    return device


def read_model(name: str, device: torch.device, precision: Precision | None = None) -> Checkpoint:
    """Read `name[@revision]` on the hub, or a folder."""
    if precision is not None:
        check_precision(precision, device)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()
    source, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    revision = revision or PINNED_REVISIONS.get(source, "main")
    try:
        revision = _commit(source, revision) or revision  # a cached model never changes by itself
        network, tokenizer, precision = _read_or_download(source, device, precision, revision)
        network = network.to(device).eval()
    except torch.OutOfMemoryError as error:
        raise BrokenRunError(f"The model {name!r} does not fit on {device}.", _OTHER_WAYS) from error
    except Exception as error:  # each file format and each architecture fails in its own way
        failure = BrokenRunError if name in PINNED_REVISIONS else InputError
        raise failure(f"Cannot load the model {name!r}: {_first_line(error)}", _OTHER_WAYS) from error
    return Checkpoint(network, tokenizer, _commit(source, revision), precision)


def _read_or_download(
    source: str, device: torch.device, precision: Precision | None, revision: str
) -> tuple[Any, Any, Precision]:
    """The cache comes first, so that a model needs no network once its download has come to the end."""
    if not Path(source).is_dir() and try_to_load_from_cache(source, LAST_MODEL_FILE, revision=revision):
        with contextlib.suppress(Exception):  # each missing file fails in its own way
            return _read(source, device, precision, revision=revision, local_files_only=True)
    return _read(source, device, precision, revision=revision)


def _read(
    source: str, device: torch.device, precision: Precision | None, **where: Any
) -> tuple[Any, Any, Precision]:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, **where)
    if len(tokenizer) <= len(tokenizer.get_added_vocab()):  # the library makes up an empty one
        raise ValueError("it has no tokenizer files.")
    config = AutoConfig.from_pretrained(source, trust_remote_code=False, **where)
    for part in config, config.get_text_config(decoder=True):
        quantization = getattr(part, "quantization_config", None)
        if quantization and not AutoHfQuantizer.supports_quant_method(quantization):  # it loads as garbage
            raise ValueError(f"its quantization method {quantization.get('quant_method')!r} is unknown.")
    precision = precision or default_precision(source, config.dtype, device)
    # int8 is made layer by layer from the weights as they are published, which are mapped and not copied.
    half = precision == "bfloat16" or (precision == "int8" and config.dtype == torch.bfloat16)
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        source,
        dtype=torch.bfloat16 if half else torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
        **where,
    )
    network, report = loaded
    if report["missing_keys"]:  # the library would fill them with random numbers
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}.")
    return network, tokenizer, precision


def _commit(source: str, revision: str) -> str | None:
    if Path(source).is_dir():
        return None
    config = try_to_load_from_cache(source, "config.json", revision=revision)
    return Path(config).parent.name if isinstance(config, str) else None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
