"""Planning the rounds of word2vec: all the random draws, and who may write to which row.

A *round* is a few thousand tokens, from stretches all over the corpus, whose gradients are all
taken from the same weights. It is cut into *strips*, which threads work on side by side. A strip
has a *slot* for each row that it reads: its centres, its negatives, then its neighbours (the
centres again, in their role as context, with a margin at each end).

A row with one slot in the round is updated on the spot, as nobody else reads it. The gradients
of every other row get adjacent *places* in a buffer, to be summed when the strips are done.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import prefetch
from firth._compiler.kernel import inline
from firth._kernels.counter_rng import LOW_HALF, draw, weighted_choice
from firth._runtime.arrays import Floats
from firth.corpus.sentinels import BREAK
from firth.methods.word2vec.spec import STRIP

ON_THE_SPOT = -1
_NO_SEGMENT = -1
_SLOTS_AHEAD = 32

Ints = NDArray[np.int32]


class Sampler(NamedTuple):
    """What rounds are drawn from. It is the same for a whole run."""

    keep_below: NDArray[np.uint32]  # For each word, the probability (of 2^32) that a token is kept.
    aliases: NDArray[np.uint32]
    window: int
    shared_negatives: int  # In each strip.
    centre_rows: int  # The first row of the matrix in which each role is looked up.
    neighbour_rows: int
    negative_rows: int
    blank_row: int  # Stands in where there is no token. It stays zero.


class Draws(NamedTuple):
    """What tells one step's rounds from another's."""

    ids: Ints  # For each round, its stretches.
    starts: NDArray[np.int64]  # Where each of them is in the corpus.
    reaches: NDArray[np.int64]  # For each round, how far its windows reach.
    keep_key: int
    negative_key: int
    first_negatives: NDArray[np.int64]  # For each round, the counter of its first negative.


class Plan(NamedTuple):
    """One round. With another axis in front, several."""

    sizes: Ints  # The number of strips, and of shared rows.
    segments: Floats  # For each token, with a window's margin in front. Equal within a segment.
    rows: Ints  # For each slot.
    places: Ints  # For each slot.
    shared_rows: Ints
    shared_ends: Ints  # Shared row i has the places shared_ends[i] to shared_ends[i + 1].


class PlanScratch(NamedTuple):
    """A planner's scratch. With another axis in front, the whole pool's."""

    words: Ints
    last_slot_of_row: Ints
    last_slots: Ints  # For each slot, the last one with the same row.
    uses: Ints


def slots_in_strip(shared_negatives: int, reach: int) -> int:
    return 2 * STRIP + shared_negatives + 2 * reach


@inline
def plan_round(
    sampler: Sampler, draws: Draws, round_: int, scratch: PlanScratch, plan: Plan
) -> None:
    tokens = _subsample(sampler, draws, round_, scratch.words, plan.segments)
    strips = (tokens + STRIP - 1) // STRIP
    slots = _fill_slots(sampler, draws, round_, scratch.words, strips, plan.rows)
    plan.sizes[0], plan.sizes[1] = strips, _assign_places(plan, slots, scratch)


@inline
def _subsample(sampler: Sampler, draws: Draws, round_: int, words: Ints, segments: Floats) -> int:
    """Gather the kept tokens between two margins of no words, and return how many there are."""
    key, margin = draws.keep_key, sampler.window
    size, segment = margin, 0
    for stretch, start in enumerate(draws.starts[round_]):
        ids = draws.ids[round_, stretch]
        segment += 1
        for at in range(len(ids)):
            word = ids[at]
            if word == BREAK:
                segment += 1
            else:
                words[size] = word
                segments[size] = segment
                size += draw(key, start + at) & LOW_HALF <= sampler.keep_below[word]
    for position in range(margin):
        words[position], segments[position] = BREAK, _NO_SEGMENT
    for position in range(size, size + STRIP + margin):
        words[position], segments[position] = BREAK, segment + position
    return size - margin


@inline
def _fill_slots(
    sampler: Sampler, draws: Draws, round_: int, words: Ints, strips: int, rows: Ints
) -> int:
    reach, counter = draws.reaches[round_], draws.first_negatives[round_]
    slot, blank = 0, sampler.blank_row
    for strip in range(strips):
        first = sampler.window + strip * STRIP
        for offset in range(STRIP):
            word = words[first + offset]
            rows[slot + offset] = blank if word < 0 else sampler.centre_rows + word
        slot += STRIP
        for _ in range(sampler.shared_negatives):
            word = weighted_choice(sampler.aliases, draws.negative_key, counter)
            rows[slot] = sampler.negative_rows + word
            slot, counter = slot + 1, counter + 1
        for offset in range(STRIP + 2 * reach):
            word = words[first - reach + offset]
            rows[slot + offset] = blank if word < 0 else sampler.neighbour_rows + word
        slot += STRIP + 2 * reach
    return slot


@inline
def _assign_places(plan: Plan, slots: int, scratch: PlanScratch) -> int:
    """Returns the number of shared rows. No loop here branches on its data, which is random."""
    last_slot_of_row, last_slots, uses = scratch.last_slot_of_row, scratch.last_slots, scratch.uses
    for slot in range(slots):
        prefetch(last_slot_of_row, plan.rows[slot + _SLOTS_AHEAD])
        last_slot_of_row[plan.rows[slot]] = slot
        uses[slot] = 0
    # A row is now known by its last slot.
    for slot in range(slots):
        last = last_slot_of_row[plan.rows[slot]]
        last_slots[slot] = last
        uses[last] += 1
    shared = filled = 0
    # Backwards, so that a row's last slot comes first. Its `uses` becomes the row's next place.
    for back in range(slots):
        slot = slots - 1 - back
        count = uses[slot]
        is_shared = count > 1
        plan.shared_rows[shared] = plan.rows[slot]
        plan.shared_ends[shared] = filled
        uses[slot] = (filled + 1) * is_shared + ON_THE_SPOT
        shared += is_shared
        filled += count * is_shared
        last = last_slots[slot]
        place = uses[last]
        plan.places[slot], uses[last] = place, place + 1
    plan.shared_ends[shared] = filled
    return shared
