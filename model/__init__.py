"""The networks: PyTorch only, tensors in and tensors out."""
