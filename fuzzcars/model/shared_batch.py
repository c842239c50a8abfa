"""The fast batch: one copy of each prompt's keys and values, and a slot for each row's own."""

import bisect
import itertools
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import PreTrainedModel

from fuzzcars.model.attention import KEY_ALIGNMENT, Attend, Partial, attend_apart, attend_together
from fuzzcars.model.rows import Row, Tokens

# New rows' known tokens attend to each other through one mask, so a pass takes only so many.
_KNOWN_TOKENS_IN_A_PASS = 512
_SPARE_PROMPTS = 16

Places = list[tuple[int, int]]
"""Tokens, each as its slot and its offset there."""


@dataclass(eq=False)
class _Prompt:
    """All of a prompt but its last token, which each row feeds itself to get its first logits."""

    length: int
    layers: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # [kv head, token, width]


@dataclass(eq=False)
class _Slot:
    row: Row
    prompt: _Prompt
    filled: int = 0
    """How many of the row's own tokens have their keys and values here."""

    def token(self, offset: int) -> int:
        return self.row.tokens[offset - 1] if offset else self.row.prompt[-1]


class _Donors:
    """The slots of the last call. A new row often starts as one of them did: a retry, a fork, a proposal."""

    def __init__(self, slots: list[_Slot]) -> None:
        self._sorted = sorted(
            (id(slot.prompt), slot.row.tokens[: slot.filled - 1], index) for index, slot in enumerate(slots)
        )

    def best_for(self, prompt: _Prompt, tokens: list[int]) -> tuple[int, int]:
        """How many of the row's keys and values it can copy, and from which slot."""
        at = bisect.bisect(self._sorted, (id(prompt), tokens))
        # The longest common start is with a neighbour. The row's last token must run, to give its logits.
        offers = (
            (min(1 + _common_length(held, tokens), len(tokens)), index)
            for owner, held, index in self._sorted[max(at - 1, 0) : at + 1]
            if owner == id(prompt)
        )
        return max(offers, default=(0, 0))


class SharedBatch:
    def __init__(self, network: PreTrainedModel, max_rows: int) -> None:
        self._network = network
        self._max_rows = max_rows
        self._prompts: dict[Tokens, _Prompt] = {}  # the most recently used comes last
        self._slots: list[_Slot] = []  # without gaps, so that attention reads a plain slice
        self._store: dict[int, tuple[Tensor, Tensor]] = {}  # by layer: [slot, kv head, offset, width]

    @torch.inference_mode()
    def logits(self, rows: Sequence[Row]) -> Tensor:
        self._seat(rows)
        *early, last = self._starts()
        for starts in early:
            self._run(starts, [], outputs=[-1])
        latest = [(index, len(slot.row.tokens)) for index, slot in enumerate(self._slots)]
        seat = {slot.row: index for index, slot in enumerate(self._slots)}
        logits = self._run(last, latest, outputs=[seat[row] - len(rows) for row in rows])
        for slot in self._slots:
            slot.filled = len(slot.row.tokens) + 1
        return logits

    def _seat(self, rows: Sequence[Row]) -> None:
        """Give each row a slot below len(rows), moving as few as possible."""
        old = {slot.row: index for index, slot in enumerate(self._slots)}
        seated = {old[row]: self._slots[old[row]] for row in rows if old.get(row, len(rows)) < len(rows)}
        staying = {slot.row for slot in seated.values()}
        free = (index for index in range(len(rows)) if index not in seated)
        donors = _Donors(self._slots)
        sources, destinations, longest = [], [], 0
        for row in rows:
            if row in staying:
                continue
            index = next(free)
            prompt = self._slots[old[row]].prompt if row in old else self._prompt(row.prompt)
            filled, source = donors.best_for(prompt, row.tokens)
            seated[index] = _Slot(row, prompt, filled)
            if filled and source != index:
                sources.append(source)
                destinations.append(index)
                longest = max(longest, filled)
        if sources:
            source_index, destination_index = self._tensor(sources), self._tensor(destinations)
            for stored in itertools.chain(*self._store.values()):
                stored[destination_index, :, :longest] = stored[source_index, :, :longest]
        self._slots = [seated[index] for index in range(len(rows))]

    def _prompt(self, tokens: Tokens) -> _Prompt:
        cached = self._prompts.pop(tokens, None)
        self._prompts[tokens] = cached or self._read_prompt(tokens[:-1])
        if len(self._prompts) > _SPARE_PROMPTS:
            del self._prompts[next(iter(self._prompts))]  # slots that use it keep it alive
        return self._prompts[tokens]

    def _read_prompt(self, tokens: Tokens) -> _Prompt:
        prompt = _Prompt(len(tokens))

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            keys, values = prompt.layers[layer] = (
                keys.transpose(0, 1).contiguous(),
                values.transpose(0, 1).contiguous(),
            )
            heads = queries.flatten(1, 2).transpose(0, 1)[None]
            output = scaled_dot_product_attention(
                heads, keys[None], values[None], is_causal=True, scale=scale, enable_gqa=True
            )
            return output[0].transpose(0, 1).reshape(queries.shape)

        if tokens:
            self._forward(tokens, range(len(tokens)), attend, outputs=[0])
        return prompt

    def _starts(self) -> Iterator[Places]:
        """All but the last token of each row that lacks some of those, in passes that hold whole rows."""
        places: Places = []
        for index, slot in enumerate(self._slots):
            if slot.filled < len(slot.row.tokens):
                if places and len(places) + len(slot.row.tokens) > _KNOWN_TOKENS_IN_A_PASS:
                    yield places
                    places = []
                places += [(index, offset) for offset in range(len(slot.row.tokens))]
        yield places

    def _run(self, starts: Places, latest: Places, outputs: list[int]) -> Tensor:
        """One pass of the network, on what `starts` lacks. `latest` is each slot's last token, or empty."""
        known = [(index, offset) for index, offset in starts if offset >= self._slots[index].filled]
        places = known + latest
        slots, offsets = self._tensor(places).unbind(1)
        start_slots, start_offsets = self._tensor(starts).view(-1, 2).unbind(1)
        split = len(known)
        span = _aligned(max(offset for _, offset in places) + 1)
        readers = self._readers([self._slots[index].prompt for index, _ in places])
        earlier_in_row = (slots[:split, None] == start_slots) & (offsets[:split, None] >= start_offsets)
        known_bias = self._bias(pad(earlier_in_row, (0, _aligned(len(starts)) - len(starts))))
        latest_bias = self._bias(self._tensor(range(span)) <= offsets[split:, None])[:, None, None]

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
            stored_keys, stored_values = self._room(layer, span, keys, values)
            stored_keys[slots, :, offsets] = keys
            stored_values[slots, :, offsets] = values
            parts = []
            if known:
                keys, values = (
                    stored.transpose(0, 1)[:, start_slots, start_offsets]
                    for stored in (stored_keys, stored_values)
                )
                parts.append(attend_together(queries[:split], keys, values, known_bias, scale))
            if latest:
                stored = stored_keys[: len(latest), :, :span], stored_values[: len(latest), :, :span]
                parts.append(attend_apart(queries[split:], *stored, latest_bias, scale))
            own = parts[0] if len(parts) == 1 else Partial(*map(torch.cat, zip(*parts, strict=True)))
            output = own.output
            for prompt, chosen in readers:
                read = attend_together(queries[chosen], *prompt.layers[layer], None, scale)
                output[chosen] = Partial(output[chosen], own.log_sum[chosen]).join(read)
            return output

        tokens = [self._slots[index].token(offset) for index, offset in places]
        positions = [self._slots[index].prompt.length + offset for index, offset in places]
        return self._forward(tokens, positions, attend, outputs)

    def _readers(self, prompts: list[_Prompt]) -> list[tuple[_Prompt, Tensor | slice]]:
        """Each prompt, with the tokens of the pass that read it."""
        readers = defaultdict(list)
        for index, prompt in enumerate(prompts):
            readers[prompt].append(index)
        return [
            (prompt, self._tensor(chosen) if len(readers) > 1 else slice(None))
            for prompt, chosen in readers.items()
            if prompt.length
        ]

    def _room(self, layer: int, span: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """The layer's store, long enough for `span` tokens a row. It starts as zeros: NaN survives a mask."""
        if layer not in self._store:
            keys, values = (
                new.new_zeros(self._max_rows, new.shape[1], 0, new.shape[2]) for new in (keys, values)
            )
            self._store[layer] = keys, values
        keys, values = self._store[layer]
        if span > keys.shape[2]:
            more = (0, 0, 0, _aligned(span * 3 // 2) - keys.shape[2])
            self._store[layer] = pad(keys, more), pad(values, more)
        return self._store[layer]

    def _forward(
        self, tokens: Sequence[int], positions: Sequence[int], attend: Attend, outputs: list[int]
    ) -> Tensor:
        """The logits after the tokens at `outputs`. The output layer, the largest, skips all others."""
        output: Tensor = self._network(
            input_ids=self._tensor(tokens)[None],
            position_ids=self._tensor(positions)[None],
            use_cache=False,
            logits_to_keep=self._tensor(outputs),
            attend=attend,
        ).logits
        return output[0]

    def _bias(self, visible: Tensor) -> Tensor:
        return torch.where(visible, 0.0, -torch.inf).to(self._network.dtype)

    def _tensor(self, numbers: Sequence[int] | Places) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._network.device)


def _aligned(length: int) -> int:
    return -(-length // KEY_ALIGNMENT) * KEY_ALIGNMENT


def _common_length(first: list[int], second: list[int]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, first, second)))
