"""Training across machines. Ray schedules, moves and retries; the stages and kernels are shared."""

from firth.cluster.ray_settings import SHORT_WAITS, applied

with applied(*SHORT_WAITS):
    import ray  # noqa: F401
