"""Recommending items: what a model remembers of baskets and sequences, and how it ranks by that."""
