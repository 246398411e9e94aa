//! Sparse linear algebra for GPUs and CPUs.
