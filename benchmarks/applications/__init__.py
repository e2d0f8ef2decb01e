"""Recommendations, documents, search and graphs, each beside its usual tools."""
