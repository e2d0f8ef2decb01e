"""Training across machines. Ray schedules, moves and retries; the stages and kernels are shared."""
