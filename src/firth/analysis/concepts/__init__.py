"""Axes between poles, tests of association, and vectors for new words."""
