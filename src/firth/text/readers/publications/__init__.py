"""Editions, books, web pages and wikis."""
