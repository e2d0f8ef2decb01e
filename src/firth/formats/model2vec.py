"""A folder that model2vec and sentence-transformers load.

It holds a tokenizer in the JSON of Hugging Face's `tokenizers`, which follows our rules for words.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.folders import write_arrays
from firth.formats.vectors import WordVectors
from firth.text.cleaning.markup import INLINE_TAG, OTHER_TAG
from firth.text.words import spelling
from firth.text.words.tokenizer import Tokenizer

_VECTORS = "model.safetensors"
_TOKENIZER = "tokenizer.json"
_CONFIG = "config.json"
_MODULES = "modules.json"
FILES = _VECTORS, _TOKENIZER, _CONFIG, _MODULES

# Patterns for the names of HTML's entities, and what each becomes.
_ENTITIES = {
    "apos|[lr]squo|#0?39|#x27|#8217": "'",
    "quot|#0?34|#x22": '"',
    "lt": "<",
    "gt": ">",
    r"#?\w+": " ",
}
# Their lower-casing goes letter by letter, and so misses the Greek sigma that ends a word.
_FINAL_SIGMA = r"(?<=[\p{L}\p{M}])Σ(?![\p{L}\p{M}])"


def write(source: WordVectors, folder: Path) -> None:
    unknown = "[UNK]"
    while unknown in source.words:
        unknown = f"[{unknown}]"
    matrix = np.concatenate([source.matrix, np.zeros((1, source.dim), np.float32)])
    write_arrays(folder / _VECTORS, {"embeddings": matrix})

    ids = {word: row for row, word in enumerate([*source.words, unknown])}
    vocabulary = {"type": "WordLevel", "vocab": ids, "unk_token": unknown}
    tokenizer = {"version": "1.0", **_splitting_steps(source.tokenizer), "model": vocabulary}
    (folder / _TOKENIZER).write_text(json.dumps(tokenizer))

    config = {
        "model_type": "model2vec",
        "hidden_dim": source.dim,
        "normalize": False,
        "max_length": None,  # Or it would cut each text at 512 tokens.
    }
    (folder / _CONFIG).write_text(json.dumps(config))

    module_type = "sentence_transformers.models.StaticEmbedding"
    modules = [{"idx": 0, "name": "0", "path": ".", "type": module_type}]
    (folder / _MODULES).write_text(json.dumps(modules))


def _splitting_steps(tokenizer: Tokenizer) -> dict[str, Any]:
    """The parts of their tokenizer that turn a text into words."""
    if tokenizer.pretokenized:
        return {"pre_tokenizer": _keep_matches(r"[^ \t\n\r\f\v]+")}
    rules = spelling.rules(tokenizer.rules, rare_variants=False, social=tokenizer.social)
    steps = []
    if tokenizer.reads_untidy_text:
        for names, character in _ENTITIES.items():
            steps.append(_replace("Regex", rf"&(?:amp;)*(?:{names});", character))
        steps.append(_replace("Regex", INLINE_TAG, ""))
        steps.append(_replace("Regex", OTHER_TAG, " "))
        steps.append(_replace("Regex", rules.link, " "))
    steps += [_replace("String", old, new) for old, new in rules.replacements.items()]
    if not tokenizer.keep_case:
        steps += [_replace("Regex", _FINAL_SIGMA, "ς"), {"type": "Lowercase"}]
        if tokenizer.reads_untidy_text:
            steps.append(_replace("String", "i\u0307", "i"))
    return {
        "normalizer": {"type": "Sequence", "normalizers": [*steps, {"type": "NFC"}]},
        "pre_tokenizer": _keep_matches(rules.word),
    }


def _replace(kind: str, old: str, new: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def _keep_matches(pattern: str) -> dict[str, Any]:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}
