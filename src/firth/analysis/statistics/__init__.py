"""Null distributions, tests and intervals, for all the analyses."""
