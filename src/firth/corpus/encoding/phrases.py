"""Finding collocations, such as new york, and making each one word.

Two neighbouring words a and b are joined if they are often together, and their normalised
pointwise mutual information is high:

    NPMI = ln(p(ab) / (p(a) p(b))) / -ln p(ab)

Here a pair of ids is packed in one number, its *key*, with the first id in the high 32 bits.
"""

import math
from collections.abc import Iterator

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth.corpus.corpus import ID_BYTES
from firth.corpus.encoding.encoder import Encoder
from firth.corpus.id_kernels import join_pairs
from firth.corpus.sentinels import BREAK
from firth.text.words.tokenizer import JOINER, Phrases

_ROUNDS = 2  # The second can join new_york and city.
_FEWEST_OCCURRENCES = 10
_LEAST_ASSOCIATION = 0.5  # Normalised PMI: 0 is chance, and 1 is never apart.
_BYTES_FOR_A_PAIR = 24
_LEAST_MEMORY = 1 << 26
_SECOND_ID = 0xFFFFFFFF  # The bits of a key that hold it.


def join_phrases(encoder: Encoder, min_count: int, budget: Budget) -> Phrases:
    """Find the phrases of the encoder's text, join them in its ids, and return them.

    This comes before rare words are dropped, as their gaps would make false neighbours.
    """
    ids = encoder.word_ids.by_word
    rounds = []
    for _ in range(_ROUNDS):
        words = list(map(str, ids))
        found = _collocations(encoder, max(_FEWEST_OCCURRENCES, min_count), budget)
        keys = np.sort(np.concatenate(list(found)))
        pairs = [(words[key >> 32], words[key & _SECOND_ID]) for key in keys.tolist()]
        joined = np.array([ids[JOINER.join(pair)] for pair in pairs], np.int32)
        _rewrite(encoder, keys, joined)
        rounds.append(frozenset(pairs))
    return tuple(rounds)


def apply_phrases(encoder: Encoder, phrases: Phrases) -> None:
    """Join in the encoder's ids the phrases that were found in another corpus."""
    for pairs in phrases:
        ids = encoder.word_ids.by_word
        found = sorted(
            (ids[first] << 32 | ids[second], first + JOINER + second)
            for first, second in pairs
            if first in ids and second in ids
        )
        joined = np.array([ids[phrase] for _, phrase in found], np.int32)
        _rewrite(encoder, np.array([key for key, _ in found], np.int64), joined)


def _collocations(encoder: Encoder, fewest: int, budget: Budget) -> Iterator[Longs]:
    """The keys of the pairs to join. If memory is short, they are found in several passes."""
    counts = encoder.counts
    tokens = int(counts.sum())
    passes = math.ceil(tokens * _BYTES_FOR_A_PAIR / max(budget.free(), _LEAST_MEMORY))
    for this_pass in range(passes):
        keys, pair_counts = _frequent_pairs(encoder, fewest, this_pass, passes)
        observed = pair_counts / tokens
        expected = (counts[keys >> 32] / tokens) * (counts[keys & _SECOND_ID] / tokens)
        # This is NPMI > the least, without NumPy's logarithm, whose last bit varies by machine.
        yield keys[observed / expected > dense.power(observed, -_LEAST_ASSOCIATION)]


def _frequent_pairs(
    encoder: Encoder, fewest: int, this_pass: int, passes: int
) -> tuple[Longs, Longs]:
    """The keys and counts of the pairs that occur `fewest` times, for a share of first words."""
    # The three sentinels are negative ids, and so index from the end.
    is_frequent = np.append(encoder.counts >= fewest, [False] * 3)
    key_chunks = []
    last_id = np.array([BREAK], np.int32)
    for second in encoder.ids.chunks(np.int32):
        first = np.append(last_id, second[:-1])
        last_id = second[-1:]
        wanted = is_frequent[first] & is_frequent[second] & (first % passes == this_pass)
        key_chunks.append(first[wanted].astype(np.int64) << 32 | second[wanted])
    keys = np.concatenate(key_chunks)
    del key_chunks
    keys.sort()
    # Drop the first `fewest - 1` of each key, and so every rare key, before counting. Among
    # sorted keys, one equals that `fewest - 1` places before it only from its `fewest`th time on.
    later = keys[fewest - 1 :]
    keys, remaining = np.unique(later[later == keys[: len(later)]], return_counts=True)
    return keys, remaining + fewest - 1


def _rewrite(encoder: Encoder, keys: Longs, joined: Ids) -> None:
    """Replace each pair of the sorted `keys` by its id in `joined`, throughout the text."""
    ids = encoder.ids
    size = 0
    starts_a_pair = np.zeros(len(encoder.word_ids), np.uint8)
    starts_a_pair[keys >> 32] = True
    waiting = np.empty(0, np.int32)  # A last word, which may pair with the next chunk's first.
    for chunk in ids.chunks(np.int32):
        chunk = np.append(waiting, chunk)
        kept, used = join_pairs(chunk, keys, joined, starts_a_pair)
        waiting = chunk[used:]
        ids.write(chunk[:kept], size * ID_BYTES)
        size += kept
    ids.write(waiting, size * ID_BYTES)
    ids.truncate((size + len(waiting)) * ID_BYTES)
    encoder.recount()
