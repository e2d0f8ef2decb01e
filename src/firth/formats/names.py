"""The formats that a model can be exported in."""

EXPORT_FORMATS = (
    "word2vec",
    "word2vec-binary",
    "glove",
    "fasttext",
    "parquet",
    "projector",
    "model2vec",
)
