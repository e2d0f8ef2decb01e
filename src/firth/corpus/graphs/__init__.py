"""Graphs as corpora: random walks stand for sentences, and nodes for words.

`sources.py` reads whatever a user passes as a `Graph`, `walks.py` walks on it, and `encode.py`
writes those walks as a `Corpus`, which any method can then train on.
"""
