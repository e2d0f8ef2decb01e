"""`--where` on a corpus that is encoded already."""

import dataclasses

import numpy as np

from firth._io.lines import LineWriter
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.corpus.corpus import IDS_AT_ONCE, Corpus
from firth.corpus.encoding.encode import choose_words, keep_words, reader_for
from firth.corpus.encoding.encoder import IDS_SHARE_OF_MEMORY
from firth.corpus.field_store import FIELDS_SHARE_OF_MEMORY
from firth.corpus.id_kernels import tally
from firth.corpus.options import CorpusSettings
from firth.corpus.sentinels import BREAK, DOCUMENT_END
from firth.corpus.vocabulary import Vocabulary


def subset(
    corpus: Corpus, settings: CorpusSettings, resources: ResourceOptions, budget: Budget
) -> Corpus:
    """The documents that `--where` selects, with a vocabulary that is chosen by their counts.

    Words that --max-vocab left out of the whole corpus are gone, and cannot come back.
    """
    reader = reader_for(settings, resources)
    ids = budget.spool(IDS_SHARE_OF_MEMORY)
    counts = np.zeros_like(corpus.counts)
    field_writer = LineWriter(budget.spool(FIELDS_SHARE_OF_MEMORY))
    ids.write(np.array([BREAK], np.int32))
    verdicts = reader.selection.verdicts(corpus.fields)
    for (start, stop), fields, is_kept in zip(
        corpus.documents, corpus.fields(), verdicts, strict=True
    ):
        if is_kept:
            field_writer.add(fields)
            for first in range(start, stop, IDS_AT_ONCE):
                chunk = corpus.read(first, min(first + IDS_AT_ONCE, stop))
                tally(chunk, counts, len(chunk))
                ids.write(chunk)
            ids.write(np.array([DOCUMENT_END], np.int32))
    reader.report(corpus.name)
    kept = choose_words(corpus.name, corpus.words, counts, settings.limits)
    where = [*corpus.made_with.get("where", ()), *(settings.selecting.where or ())]
    made_with = corpus.made_with | {"where": where}
    all_words = Vocabulary(corpus.name, corpus.words, counts, corpus.tokenizer, {}, made_with)
    selected = keep_words(all_words, kept, ids, field_writer)
    return dataclasses.replace(selected, types_before_selection=reader.selection.field_types())
