"""The files of word processors and spreadsheets."""
