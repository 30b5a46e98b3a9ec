"""Flip MMC (Vahdat, Zhou and Mori): max-margin clustering of items with features and noisy tags."""
