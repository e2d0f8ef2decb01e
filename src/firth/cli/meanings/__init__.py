"""The commands that follow what words mean: through time, and between poles."""
