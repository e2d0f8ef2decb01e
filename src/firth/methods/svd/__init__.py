"""The SVD of positive PMI. Read `spec`, then `reference`, then `cpu`."""
