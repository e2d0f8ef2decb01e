"""Updating an earlier model with a new corpus, so that it keeps what it knew: `--init`."""
