"""Recommending items: counting their partners, and ranking by those."""
