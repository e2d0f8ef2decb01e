"""A round on the GPU: its tokens, and its negatives. They are drawn as on the CPU."""

from typing import NamedTuple

import triton
import triton.language as tl

from firth.methods.word2vec import spec

GROUP = tl.constexpr(spec.GROUP)
STRIP = tl.constexpr(spec.STRIP)
FIXED_POINT_ONE = tl.constexpr(2.0**26)  # In the sums of gradients.
_IDS_AT_ONCE = tl.constexpr(1024)
_GOLDEN_BITS = tl.constexpr(0x9E3779B97F4A7C15)
_LOW_HALF = tl.constexpr(0xFFFFFFFF)


class Weights(NamedTuple):
    """What stays on the device for a whole run."""

    rows: tl.tensor  # The input vectors, then the output vectors.
    gradients: tl.tensor  # Their sums of gradients, which are all zero between rounds.
    errors: tl.tensor  # For each group and tile of this round, a matrix of tokens by targets.
    owners: tl.tensor  # For each row, the number of one of its occurrences in this round.
    aliases: tl.tensor  # The alias table from which negatives are drawn.


class Step(NamedTuple):
    """The rounds of one training step. Every tensor but `keys` has a row for each round."""

    keys: tl.tensor  # Of the random streams for subsampling and for negatives.
    reaches: tl.tensor  # How many neighbours count on each side.
    first_negatives: tl.tensor  # Where the round starts in the stream of negatives.
    rates: tl.tensor
    token_counts: tl.tensor  # `subsample` writes this and the next two.
    words: tl.tensor
    segments: tl.tensor
    losses: tl.tensor  # For each group and tile, its loss and its number of predictions.


class Round(NamedTuple):
    """One of a step's rounds, with the sizes that locate its tokens and its rows."""

    step: Step
    number: int
    capacity: int  # The most tokens that it could have.
    word_count: int  # Also the first row of the output matrix.


class Tokens(NamedTuple):
    """Sixteen consecutive positions of a round."""

    positions: tl.tensor
    exist: tl.tensor
    words: tl.tensor
    segments: tl.tensor


@triton.jit
def _golden_sequence(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    """Return 64-bit numbers that cover their range evenly as the counter rises."""
    return key.to(tl.uint64) + counters.to(tl.uint64) * _GOLDEN_BITS


@triton.jit
def _draw(key: tl.tensor, counters: tl.tensor) -> tl.tensor:
    """Return 64 random bits for each counter, by SplitMix64, as `counter_rng.draw` does."""
    bits = _golden_sequence(key, counters)
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@triton.jit
def _low_32_bits(numbers: tl.tensor) -> tl.tensor:
    return numbers.to(tl.int64) & _LOW_HALF


@triton.jit
def subsample(
    ids: tl.tensor,
    id_count: tl.int64,
    starts_in_ids: tl.tensor,
    starts_in_corpus: tl.tensor,
    keep_below: tl.tensor,
    step: Step,
    stretch: int,
    stretches_in_round: int,
) -> None:
    """Pack the tokens of one round that survive subsampling, and number their segments.

    `ids` is the whole corpus, or this step's stretches. Positions outside it count as breaks.
    """
    round_number = tl.program_id(0)
    ids_in_round = stretch * stretches_in_round
    key = tl.load(step.keys)
    first = 0
    token_count = 0
    segment = 0
    while first < ids_in_round:
        offsets = first + tl.arange(0, _IDS_AT_ONCE)
        in_round = offsets < ids_in_round
        stretches = round_number * stretches_in_round + offsets // stretch
        positions = tl.load(starts_in_ids + stretches, in_round, 0) + offsets % stretch
        words = tl.load(ids + positions, in_round & (positions >= 0) & (positions < id_count), -1)
        corpus_positions = tl.load(starts_in_corpus + stretches, in_round, 0) + offsets % stretch
        thresholds = _low_32_bits(tl.load(keep_below + words, words >= 0, 0))
        is_kept = (words >= 0) & (_low_32_bits(_draw(key, corpus_positions)) <= thresholds)
        kept = is_kept.to(tl.int32)
        new_segments = ((words < 0) | (offsets % stretch == 0)).to(tl.int32)
        destinations = round_number * ids_in_round + token_count + tl.cumsum(kept, 0) - 1
        tl.store(step.words + destinations, words, is_kept)
        tl.store(step.segments + destinations, segment + tl.cumsum(new_segments, 0), is_kept)
        first += _IDS_AT_ONCE
        token_count += tl.sum(kept)
        segment += tl.sum(new_segments)
    tl.store(step.token_counts + round_number, token_count)


@triton.jit
def token_count_of(batch: Round) -> tl.tensor:
    return tl.load(batch.step.token_counts + batch.number)


@triton.jit
def reach_of(batch: Round) -> tl.tensor:
    return tl.load(batch.step.reaches + batch.number).to(tl.int32)


@triton.jit
def load_tokens(batch: Round, first: tl.tensor) -> Tokens:
    positions = first + tl.arange(0, GROUP)
    exist = (positions >= 0) & (positions < token_count_of(batch))
    cells = batch.number * batch.capacity + positions
    words = tl.load(batch.step.words + cells, exist, 0)
    return Tokens(positions, exist, words, tl.load(batch.step.segments + cells, exist, -1))


@triton.jit
def draw_negatives(
    weights: Weights, batch: Round, tile: int, shared_negatives: tl.constexpr
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Draw a tile of this program's group's negatives, as `counter_rng.weighted_choice` does.

    Returns a number for each that no other token or negative of the round has, whether it exists,
    and its row.
    """
    indexes = tile * GROUP + tl.arange(0, GROUP)
    occurrences = batch.capacity + tl.program_id(0) * shared_negatives + indexes
    strip = tl.program_id(0) * GROUP // STRIP  # The four groups of a strip draw the same words.
    first_counter = tl.load(batch.step.first_negatives + batch.number) + strip * shared_negatives
    point = _golden_sequence(tl.load(batch.step.keys + 1), first_counter + indexes)
    # The high half of this picks a column of the alias table, and the low half a height in it.
    columns_in_table = tl.cast(batch.word_count, tl.uint64)
    scaled = (point >> 32) * columns_in_table + ((point & _LOW_HALF) * columns_in_table >> 32)
    column = (scaled >> 32).to(tl.int32)
    keeps_column = _low_32_bits(scaled) < _low_32_bits(tl.load(weights.aliases + 2 * column))
    exists = indexes < shared_negatives
    words = tl.where(keeps_column, column, tl.load(weights.aliases + 2 * column + 1))
    return occurrences, exists, batch.word_count + words
