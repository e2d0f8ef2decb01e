"""Word vectors, and the questions that they answer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.notebooks import html_table
from firth._runtime.arrays import Floats
from firth._runtime.extras import require_extra
from firth.config.options import Given
from firth.config.paths import usable_path
from firth.config.signatures import takes_options
from firth.formats.vectors import WordVectors
from firth.model.folder import save_model
from firth.model.options import ExportOptions, TextOptions
from firth.model.queries.arguments import NEIGHBOURS, Words, as_list, check_topn
from firth.model.queries.similarity import SimilarityQueries
from firth.model.recommending.recommender import Recommender
from firth.text.documents import Source

__all__ = ["NEIGHBOURS", "Model", "Words", "as_list", "check_topn"]

_EXAMPLES_IN_A_NOTEBOOK = 8


@dataclass(frozen=True)
class _EmbedParameters(TextOptions):
    self: "Model"
    texts: Source


@dataclass(frozen=True)
class _ExportParameters(ExportOptions):
    self: "Model"
    path: StrPath
    format: str | None = None
    _: KW_ONLY
    overwrite: bool = False


class Model(SimilarityQueries, Recommender):
    """A vocabulary with a vector for each word, in which words that are used alike lie close.

    `firth.train` and `firth.load` return one. Its words may also be the items of baskets, as
    strings or integers. It remembers how its corpus was cut into words, and reads queries and
    texts in the same way. `len(model)`, `word in model` and `model[word]` work as for a dict.

    Attributes:
        words: The vocabulary, most frequent first.
        matrix: A float32 row for each word. It is read-only in the models that firth makes. To
            change it, assign a copy to it first.
        counts: How often each word occurred, or zeros where that is not known.
        settings: The options that it was trained with.
        losses: The mean loss of each epoch.

    Example:
        >>> model
        <firth.Model: 12,329 words, 100 dimensions>
        >>> firth.Model(["east", "north"], [[1, 0], [0, 1]]).similarity("east", "north")
        0.0
    """

    def __repr__(self) -> str:
        return f"<firth.Model: {len(self):,} words, {self.dim} dimensions>"

    def _repr_html_(self) -> str:
        """In a notebook, show the neighbours of a few words, from frequent to fairly rare."""
        ranks = np.geomspace(len(self) // 200 + 1, len(self) // 4 + 1, _EXAMPLES_IN_A_NOTEBOOK)
        rows = np.unique(ranks.astype(int) - 1)
        rankings = self.most_similar_batch([self.words[row] for row in rows], topn=6)
        examples = [
            {
                "word": self.words[row],
                "uses": int(self.counts[row]) or None,
                "nearest": ", ".join(str(word) for word, _ in ranking),
            }
            for row, ranking in zip(rows, rankings, strict=True)
        ]
        method = f", by {self.settings['method']}" if "method" in self.settings else ""
        caption = f"firth.Model: {len(self):,} words in {self.dim} dimensions{method}."
        return html_table(caption, examples)

    @takes_options(_EmbedParameters)
    def embed(self, texts: Source, *, given: Given) -> Floats:
        """Give each text a vector: a weighted mean of the vectors of its words.

        Args:
            texts: A text, or several; lists of tokens; a table; or files, as `Path`s.

        Returns:
            A vector for a single text. Otherwise a matrix, with a row for each text, list, row of
            a table or document. A text in which the model knows no word gets zeros.

        Example:
            >>> model.embed(["The army marched.", "Cotton is dear."]).shape
            (2, 100)
        """
        from firth.model.embedding import embed_texts

        return embed_texts(self, texts, given)

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the whole model to a folder, which `firth.load` opens.

        Args:
            path: The folder. It is made if need be.
            overwrite: Whether to replace a model that is there. Nothing else is ever replaced.

        Returns:
            Nothing. If the writing fails, an earlier model in the folder is intact.

        Example:
            >>> model.save("speeches-model", overwrite=True)
            >>> firth.load("speeches-model").words == model.words
            True
        """
        save_model(self, usable_path(path), overwrite)

    @takes_options(_ExportParameters)
    def export(self, path: StrPath, format: str | None, *, overwrite: bool, given: Given) -> None:
        """Write the vectors in another tool's format.

        Args:
            path: The file; or the folder, for projector and model2vec.
            format: word2vec, word2vec-binary, glove, fasttext, parquet, projector or model2vec.
                By default it is parquet for .parquet, word2vec-binary for .bin, and else word2vec.
            overwrite: Whether to replace what is there.

        Returns:
            Nothing. If the writing fails, an earlier file is intact.

        Example:
            >>> model.export("vectors.txt", "glove", max_vocab=3, overwrite=True)
            >>> firth.load("vectors.txt").words
            ['the', 'of', 'to']
        """
        from firth.formats.export import export
        from firth.formats.names import format_for_path

        if format is None:
            format = format_for_path(usable_path(path))
        vectors = WordVectors(self.words, self.matrix, self.counts, self.tokenizer, self.subwords)
        if self.text_weights and format.lower() == "model2vec":
            # model2vec takes the plain mean of a text's rows, so the rows must hold the weights.
            vectors = vectors._replace(matrix=self.text_weights.rows(self.matrix))
        export(vectors, usable_path(path), format, given.get("max_vocab"), overwrite)

    def to_gensim(self) -> Any:
        """Copy the vectors into gensim, which must be installed.

        Returns:
            gensim's `KeyedVectors`. For a model with subwords they are `FastTextKeyedVectors`,
            which give an unseen word the vector that it has here. gensim does not change the case
            of a query, so spell it as the model's words are spelled.

        Example:
            >>> model.to_gensim().most_similar("cotton")[0][0]
            'wheat'
        """
        require_extra("gensim", "to_gensim")
        from firth.model.keyed_vectors import to_keyed_vectors

        return to_keyed_vectors(self)
