"""Folders, atomic writes, locks, archives, spools and downloads."""
