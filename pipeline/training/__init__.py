"""Batches, the training loop, checkpoints and validation."""
