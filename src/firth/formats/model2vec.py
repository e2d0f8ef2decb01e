"""A folder that model2vec and sentence-transformers load."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.folders import write_arrays
from firth.formats.vectors import WordVectors
from firth.text.cleaning.markup import INLINE_TAG, OTHER_TAG
from firth.text.words import spelling
from firth.text.words.tokenizer import Tokenizer

FILES = _VECTORS, _TOKENIZER, _CONFIG, _MODULES = (
    "model.safetensors",
    "tokenizer.json",
    "config.json",
    "modules.json",
)
_ENTITIES = {"apos|[lr]squo|#0?39|#x27|#8217": "'", "lt": "<", "gt": ">", r"#?\w+": " "}
# Their lower-casing goes letter by letter, and so misses the Greek sigma that ends a word.
_FINAL_SIGMA = r"(?<=[\p{L}\p{M}])Σ(?![\p{L}\p{M}])"


def write(source: WordVectors, folder: Path) -> None:
    unknown = "[UNK]"
    while unknown in source.words:
        unknown = f"[{unknown}]"
    ids = {word: row for row, word in enumerate([*source.words, unknown])}
    matrix = np.concatenate([source.matrix, np.zeros((1, source.dim), np.float32)])
    write_arrays(folder / _VECTORS, {"embeddings": matrix})
    words = {"type": "WordLevel", "vocab": ids, "unk_token": unknown}
    module = "sentence_transformers.models.StaticEmbedding"
    for name, contents in {
        _TOKENIZER: {"version": "1.0", **_splitting(source.tokenizer), "model": words},
        _CONFIG: {
            "model_type": "model2vec",
            "hidden_dim": source.dim,
            "normalize": False,
            "max_length": None,  # Or it would cut each text at 512 tokens.
        },
        _MODULES: [{"idx": 0, "name": "0", "path": ".", "type": module}],
    }.items():
        (folder / name).write_text(json.dumps(contents))


def _splitting(tokenizer: Tokenizer) -> dict[str, Any]:
    def replace(kind: str, old: str, new: str) -> dict[str, Any]:
        return {"type": "Replace", "pattern": {kind: old}, "content": new}

    rules = spelling.rules(tokenizer.rules, rare_variants=False)
    pattern = r"[^ \t\n\r\f\v]+" if tokenizer.pretokenized else rules.word
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}
    if tokenizer.pretokenized:
        return {"pre_tokenizer": split}
    steps = []
    if tokenizer.reads_untidy_text:
        steps += [
            replace("Regex", rf"&(?:amp;)*(?:{names});", new) for names, new in _ENTITIES.items()
        ]
        steps += [replace("Regex", INLINE_TAG, ""), replace("Regex", OTHER_TAG, " ")]
        steps += [replace("Regex", spelling.LINK, " ")]
    steps += [replace("String", old, new) for old, new in rules.replacements.items()]
    if not tokenizer.keep_case:
        steps += [replace("Regex", _FINAL_SIGMA, "ς"), {"type": "Lowercase"}]
        steps += [replace("String", "i\u0307", "i")] * tokenizer.reads_untidy_text
    return {
        "normalizer": {"type": "Sequence", "normalizers": [*steps, {"type": "NFC"}]},
        "pre_tokenizer": split,
    }
