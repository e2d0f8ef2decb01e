"""Scoring firth's models and its peers' on the same analogies and word pairs."""

import numpy as np

import firth
from firth._io.downloads import english_sets

# In each language, the analogies come first, and then the sets of word pairs.
ENGLISH_SETS = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt")
SWEDISH_SETS = ("sweanalogy_test.tsv", "supersim-superlim-relatedness_test.tsv")
WORDS_FOR_ANALOGIES = 30_000  # Only the most frequent words are asked about, or are answers.

# The hybrid method was tuned on every second line of a set, comments aside, counting from line 0.
# These two sets have a heading, and there it counted from a later line.
_FIRST_TUNING_LINE = {"sweanalogy_test.tsv": 1, "supersim-superlim-relatedness_test.tsv": 2}


def set_paths(args):
    """Return the paths of the test sets that the arguments ask for."""
    if not args.sets:
        return english_sets()
    names = SWEDISH_SETS if getattr(args, "swedish", False) else ENGLISH_SETS
    return [args.sets / name for name in names]


def write_held_out_halves(paths, folder):
    """Copy the sets without the items that the hybrid was tuned on. Return the copies' paths."""
    for path in paths:
        lines = path.read_text("utf-8").splitlines(keepends=True)
        item_lines = [index for index, line in enumerate(lines) if not line.startswith((":", "#"))]
        tuning_lines = set(item_lines[_FIRST_TUNING_LINE.get(path.name, 0) :: 2])
        kept = [line for index, line in enumerate(lines) if index not in tuning_lines]
        (folder / path.name).write_text("".join(kept), "utf-8")
    return [folder / path.name for path in paths]


def score_headings(paths):
    """Return the headings of the columns that `score_cells` fills."""
    return ["Analogies", "Semantic", *(path.stem.split("-")[0] for path in paths[1:])]


def score_cells(models, paths):
    """Return a cell for each score: the models' mean, and half their range if there are several."""
    table = np.array([_scores(model, paths) for model in models])
    cells = []
    for column, scores in enumerate(table.T):
        digits = 1 if column < 2 else 3  # Two percentages, and then correlations.
        cell = f"{scores.mean():.{digits}f}"
        if len(models) > 1:
            cell += f" ±{np.ptp(scores) / 2:.{digits}f}"
        cells.append(cell)
    return cells


def _scores(model, paths):
    """Return the percentage of all analogies and of the semantic ones, then each set of pairs."""
    analogies = firth.evaluate(model, paths[0], max_vocab=WORDS_FOR_ANALOGIES)
    semantic_sections = [
        section
        for section in analogies.sections
        if section.answered and not section.name.startswith("gram")
    ]
    semantic = np.average(
        [section.score for section in semantic_sections],
        weights=[section.answered for section in semantic_sections],
    )
    correlations = [firth.evaluate(model, path).score for path in paths[1:]]
    return [100 * analogies.score, 100 * semantic, *correlations]


def shared_neighbours(first, second):
    """Return how many of a word's ten neighbours two models share, over the top 5,000 words."""
    words = first.words[:5000]
    rankings = zip(
        first.most_similar_batch(words, 10), second.most_similar_batch(words, 10), strict=True
    )
    return np.mean([len(dict(one).keys() & dict(other).keys()) for one, other in rankings])


def as_model(peer_words, peer_vectors, firth_words):
    """Return a peer's vectors for firth's words in firth's order, to meet the same questions."""
    row_of_word = {word: row for row, word in enumerate(peer_words)}
    shared = [word for word in firth_words if word in row_of_word]
    return firth.Model(shared, peer_vectors[[row_of_word[word] for word in shared]])


def centre_and_sum(vectors, contexts):
    """Combine a peer's input and output matrices as firth's word2vec combines its own."""

    def centred_unit_rows(matrix):
        centred = matrix - matrix.mean(axis=0)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    return centred_unit_rows(vectors) + centred_unit_rows(contexts) / 2
