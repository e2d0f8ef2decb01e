"""Removing what is not the author's text: line wrapping, hyphens, licences and stray HTML."""
