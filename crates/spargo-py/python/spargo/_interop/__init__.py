"""The arrays, types and devices of numpy, CuPy, PyTorch and others. It knows no matrices."""
