"""Compiled inner loops: arrays and numbers in, a loss out."""
