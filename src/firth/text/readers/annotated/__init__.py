"""Corpora that come as tokens, with their lemmas."""
