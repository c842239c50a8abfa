"""A prompt as the text that a model reads."""

import re
from datetime import datetime
from typing import Any

from fuzzcars.core.records.seeding import Prompt

_TODAY = datetime(2025, 1, 1)
"""Some chat templates hold the date, with which the same random seed would give other texts each day."""
_ASKING_THE_DATE = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_THINK, _END_OF_THOUGHT = "<think>", "\n</think>\n\n"


def prompt_text(tokenizer: Any, prompt: Prompt) -> str:
    if tokenizer.chat_template:
        return _chat(tokenizer, prompt) + prompt.lead_in
    if prompt.examples or prompt.lead_in:
        return "\n\n".join([prompt.message, *prompt.examples, prompt.lead_in])
    return prompt.message


def _chat(tokenizer: Any, prompt: Prompt) -> str:
    question = {"role": "user", "content": prompt.message}
    chat = [question]
    for example in prompt.examples:
        chat += {"role": "assistant", "content": example}, question
    template = _ASKING_THE_DATE.sub(
        lambda call: repr(_TODAY.strftime(call[2])), tokenizer.get_chat_template()
    )
    text: str = tokenizer.apply_chat_template(
        chat, chat_template=template, tokenize=False, add_generation_prompt=True, enable_thinking=False
    )
    # Some templates open a thought whatever they are told, and the text is wanted where the answer stands.
    return text + _END_OF_THOUGHT if text.rstrip().endswith(_THINK) else text
