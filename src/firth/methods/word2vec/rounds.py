"""Planning a round of word2vec: which rows of the weights it reads, and how each is updated.

A round is a mini-batch whose gradients all come from the same weights. Planning it means
subsampling its tokens, cutting them into strips of 64, and drawing each strip's negatives.

The plan lists every row of the weights that each strip will read. One entry in that list is a
*slot*, and a row that is read several times has several slots. A strip's slots come in this order:

    | 64 centres | the negatives | 64 + 2 * reach neighbours |

The neighbours are the centres again, in their role as context, with `reach` more tokens at each
end. Skip-gram looks up centres in the input matrix and neighbours in the output matrix. CBOW does
the reverse. Negatives always come from the output matrix.

A strip computes one gradient for each slot. What happens to it depends on the row:

- A row with only one slot in the whole round is updated at once, as nothing else will read it.
- A row with several slots is *shared*, and must not change until every strip is done. Its slots get
  adjacent entries in a buffer of gradients, which are summed at the end of the round.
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

NOT_SHARED = -1  # In place of an entry in the buffer.
STRIP_COUNT, SHARED_COUNT = 0, 1  # The two numbers in `Plan.sizes`.
_NO_SEGMENT = -1
_PREFETCH_SLOTS_AHEAD = 32

Ints = NDArray[np.int32]


class Sampler(NamedTuple):
    """What all the rounds of a run are drawn from."""

    keep_below: NDArray[np.uint32]  # For each word, 2^32 times its chance to survive subsampling.
    aliases: NDArray[np.uint32]  # The alias table from which negatives are drawn.
    window: int
    shared_negatives: int  # How many each strip draws.
    # Both matrices lie in one table. These say at which row each role's matrix starts.
    first_centre_row: int
    first_neighbour_row: int
    first_negative_row: int
    blank_row: int  # A row that stays zero, for the slots that have no token.


class Draws(NamedTuple):
    """The tokens and the random choices for the rounds of one training step."""

    ids: Ints  # For each round, its stretches of consecutive word ids.
    starts: NDArray[np.int64]  # Where each of those stretches starts in the corpus.
    reaches: NDArray[np.int64]  # For each round, how many neighbours count on each side.
    keep_key: int  # The key of the random stream for subsampling.
    negative_key: int  # The key of the random stream for negatives.
    first_negatives: NDArray[np.int64]  # For each round, where it starts in that stream.


class Plan(NamedTuple):
    """The plan of one round. With one more axis in front of each array, it holds several."""

    sizes: Ints  # The number of strips, and the number of shared rows.
    # For each token, its segment's number, after a margin of one window. Only tokens of one segment
    # are neighbours. These are floats so that vector instructions can compare them.
    segments: Floats
    slot_rows: Ints  # For each slot, its row of the weights.
    slot_entries: Ints  # For each slot, its entry in the buffer of gradients, or NOT_SHARED.
    shared_rows: Ints
    shared_ends: Ints  # Shared row i has the entries from shared_ends[i] to shared_ends[i + 1].


class PlanScratch(NamedTuple):
    """A thread's scratch space for planning. With one more axis in front, it holds the pool's."""

    words: Ints  # The tokens that survive subsampling.
    last_slot_of_row: Ints
    last_slots: Ints  # For each slot, the last slot that has the same row.
    uses: Ints  # At a row's last slot, how many slots it has.


def slots_in_strip(shared_negatives: int, reach: int) -> int:
    return 2 * STRIP + shared_negatives + 2 * reach


@inline
def plan_round(
    sampler: Sampler, draws: Draws, round_number: int, scratch: PlanScratch, plan: Plan
) -> None:
    """Fill in the plan of one of a step's rounds."""
    token_count = _subsample(sampler, draws, round_number, scratch.words, plan.segments)
    strip_count = (token_count + STRIP - 1) // STRIP
    slot_count = _fill_slots(
        sampler, draws, round_number, scratch.words, strip_count, plan.slot_rows
    )
    shared_count = _assign_buffer_entries(plan, slot_count, scratch)
    plan.sizes[STRIP_COUNT] = strip_count
    plan.sizes[SHARED_COUNT] = shared_count


@inline
def _subsample(
    sampler: Sampler, draws: Draws, round_number: int, words: Ints, segments: Floats
) -> int:
    """Write the surviving tokens between two empty margins, and return how many there are."""
    key = draws.keep_key
    margin = sampler.window
    end = margin
    segment = 0
    for stretch, start in enumerate(draws.starts[round_number]):
        ids = draws.ids[round_number, stretch]
        segment += 1
        for offset in range(len(ids)):
            word = ids[offset]
            if word == BREAK:
                segment += 1
            else:
                words[end] = word
                segments[end] = segment
                # The next token overwrites a dropped one. That is faster than a random branch.
                is_kept = (draw(key, start + offset) & LOW_HALF) <= sampler.keep_below[word]
                end += is_kept
    for position in range(margin):
        words[position] = BREAK
        segments[position] = _NO_SEGMENT
    # These fill up the last strip. Each gets a segment to itself, so that it has no neighbours.
    for position in range(end, end + STRIP + margin):
        words[position] = BREAK
        segments[position] = segment + position
    return end - margin


@inline
def _fill_slots(
    sampler: Sampler,
    draws: Draws,
    round_number: int,
    words: Ints,
    strip_count: int,
    slot_rows: Ints,
) -> int:
    """Write each strip's centres, negatives and neighbours, and return the number of slots."""
    reach = draws.reaches[round_number]
    counter = draws.first_negatives[round_number]
    blank = sampler.blank_row
    slot = 0
    for strip in range(strip_count):
        first_token = sampler.window + strip * STRIP
        for offset in range(STRIP):
            word = words[first_token + offset]
            slot_rows[slot + offset] = blank if word < 0 else sampler.first_centre_row + word
        slot += STRIP
        for _ in range(sampler.shared_negatives):
            word = weighted_choice(sampler.aliases, draws.negative_key, counter)
            slot_rows[slot] = sampler.first_negative_row + word
            slot += 1
            counter += 1
        for offset in range(STRIP + 2 * reach):
            word = words[first_token - reach + offset]
            slot_rows[slot + offset] = blank if word < 0 else sampler.first_neighbour_row + word
        slot += STRIP + 2 * reach
    return slot


@inline
def _assign_buffer_entries(plan: Plan, slot_count: int, scratch: PlanScratch) -> int:
    """Give the slots of each shared row adjacent entries, and return the number of shared rows.

    This is a counting sort of the slots by row. A row is known by its last slot, so that no array
    as long as the vocabulary has to be cleared.
    """
    last_slot_of_row, last_slots, uses = scratch.last_slot_of_row, scratch.last_slots, scratch.uses
    for slot in range(slot_count):
        prefetch(last_slot_of_row, plan.slot_rows[slot + _PREFETCH_SLOTS_AHEAD])
        last_slot_of_row[plan.slot_rows[slot]] = slot
        uses[slot] = 0
    for slot in range(slot_count):
        last_slot = last_slot_of_row[plan.slot_rows[slot]]
        last_slots[slot] = last_slot
        uses[last_slot] += 1

    # Going backwards meets each row's last slot first. There the row reserves its entries, and its
    # number of uses is replaced by its next free entry.
    next_entry = uses
    shared_count = 0
    reserved = 0
    for done in range(slot_count):
        slot = slot_count - 1 - done
        use_count = uses[slot]
        # This is as good as random, so multiplying by it is faster than branching on it. What an
        # unshared row writes to `shared_rows` and `shared_ends` is overwritten by the next slot.
        is_shared = use_count > 1
        plan.shared_rows[shared_count] = plan.slot_rows[slot]
        plan.shared_ends[shared_count] = reserved
        # This is `reserved` for a shared row, and NOT_SHARED, which is -1, for another.
        next_entry[slot] = (reserved + 1) * is_shared + NOT_SHARED
        shared_count += is_shared
        reserved += use_count * is_shared
        last_slot = last_slots[slot]
        entry = next_entry[last_slot]
        plan.slot_entries[slot] = entry
        next_entry[last_slot] = entry + 1
    plan.shared_ends[shared_count] = reserved
    return shared_count
