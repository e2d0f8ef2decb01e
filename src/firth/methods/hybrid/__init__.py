"""Counting and CBOW, joined. Read `spec`, then `reference`, then `cpu`."""
