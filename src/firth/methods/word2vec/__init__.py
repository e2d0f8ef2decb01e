"""Skip-gram and CBOW. Read `spec`, then `reference`, then `gradients` or `cuda_kernels`."""
