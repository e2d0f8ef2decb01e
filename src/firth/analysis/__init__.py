"""Scoring and comparing vectors."""
