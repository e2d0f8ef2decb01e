"""Finding collocations, such as new york, and making each one word."""

import math
from collections.abc import Iterator

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth.corpus.corpus import ID_BYTES
from firth.corpus.encoder import Encoder
from firth.corpus.id_kernels import join_pairs
from firth.corpus.sentinels import BREAK
from firth.text.words.tokenizer import JOINER, Phrases

_ROUNDS = 2  # The second can join new_york and city.
_FEWEST_OCCURRENCES = 10
_LEAST_ASSOCIATION = 0.5  # Normalised PMI: 0 is chance, and 1 is never apart.
_BYTES_FOR_A_PAIR = 24


def join_phrases(encoder: Encoder, min_count: int, budget: Budget) -> Phrases:
    """Rewrite the encoder's ids, before rare words leave gaps that would make false neighbours."""
    rounds, ids = [], encoder.word_ids.by_word
    for _ in range(_ROUNDS):
        words = list(map(str, ids))
        found = _collocations(encoder, max(_FEWEST_OCCURRENCES, min_count), budget)
        keys = np.sort(np.concatenate(list(found)))
        pairs = [(words[key >> 32], words[key & 0xFFFFFFFF]) for key in keys.tolist()]
        joined = np.array([ids[JOINER.join(pair)] for pair in pairs], np.int32)
        _rewrite(encoder, keys, joined)
        rounds.append(frozenset(pairs))
    return tuple(rounds)


def apply_phrases(encoder: Encoder, phrases: Phrases) -> None:
    """Those that another corpus gave."""
    for pairs in phrases:
        ids = encoder.word_ids.by_word
        found = sorted(
            (ids[a] << 32 | ids[b], JOINER.join((a, b))) for a, b in pairs if a in ids and b in ids
        )
        joined = np.array([ids[phrase] for _, phrase in found], np.int32)
        _rewrite(encoder, np.array([key for key, _ in found], np.int64), joined)


def _collocations(encoder: Encoder, fewest: int, budget: Budget) -> Iterator[Longs]:
    """Pairs of ids, each packed in one number. A pass counts those of a share of first words."""
    counts = encoder.counts
    tokens = int(counts.sum())
    passes = math.ceil(tokens * _BYTES_FOR_A_PAIR / max(budget.free(), 1 << 26))
    is_frequent = np.append(counts >= fewest, [False] * 3)  # Sentinels are negative ids.
    for share in range(passes):
        seen, last = [], np.array([BREAK], np.int32)
        for chunk in encoder.ids.chunks(np.int32):
            first, last = np.append(last, chunk[:-1]), chunk[-1:]
            wanted = is_frequent[first] & is_frequent[chunk] & (first % passes == share)
            seen.append(first[wanted].astype(np.int64) << 32 | chunk[wanted])
        keys = np.concatenate(seen)
        del seen
        keys.sort()
        later = keys[fewest - 1 :]  # A frequent pair is still there, this far on.
        keys, together = np.unique(later[later == keys[: len(later)]], return_counts=True)
        together_share = (together + fewest - 1) / tokens
        expected = (counts[keys >> 32] / tokens) * (counts[keys & 0xFFFFFFFF] / tokens)
        # That is, ln(share / expected) / -ln(share) > the least, without NumPy's logarithm.
        yield keys[together_share / expected > dense.power(together_share, -_LEAST_ASSOCIATION)]


def _rewrite(encoder: Encoder, keys: Longs, joined: Ids) -> None:
    ids, size = encoder.ids, 0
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
