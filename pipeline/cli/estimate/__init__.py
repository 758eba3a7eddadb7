"""What a target will take in time and disk, from a few batches of each stage on this machine."""
