"""Removing what is not the author's text: wrapping, running heads, licences, stray HTML."""
