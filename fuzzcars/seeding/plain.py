"""Asking plainly: the prompt names the language and a word, and the model answers in a code fence."""

from fuzzcars.core.check import Check
from fuzzcars.core.records.seeding import Prompt
from fuzzcars.sampling.requests import Request

MAX_TOKENS = 56
"""A small model that has not ended its answer by then is usually repeating itself."""
_TOKENS_FOR_A_QUESTION = 40
_MOST_ATTEMPTS = 12


def plain_prompt(language: str, subject: str = "") -> Prompt:
    """The subject comes last, so that all prompts share what stands before it."""
    wish = f" that uses {subject}" if subject else "."
    return Prompt(f"Write one line of {language}{wish}", lead_in="```\n")


def plain_request(prompt: Prompt, check: Check, opener: str = "", stop_at: str | None = None) -> Request:
    """For one answer. It is soon given up, since another question is more likely to do well."""
    return Request(
        prompt,
        opener=opener,
        check=check,
        stop_at=stop_at,
        distinct=True,
        max_attempts=_MOST_ATTEMPTS,
        token_budget=_TOKENS_FOR_A_QUESTION,
        fenced=True,
        keeps_trie=True,
    )
