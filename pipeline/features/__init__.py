"""Backbones, extraction, shards and packs."""
