"""Scoring a model on analogies, rated pairs and held-out baskets."""
