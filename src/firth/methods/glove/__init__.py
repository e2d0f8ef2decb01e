"""GloVe. Read `spec`, then `reference`, then `cpu` or `cuda`."""
