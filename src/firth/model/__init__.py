"""Trained word vectors, the queries that they answer, and their folder on disk."""
