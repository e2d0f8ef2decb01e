"""Trained vectors: questions to them, and their folder on disk."""
