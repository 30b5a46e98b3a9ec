"""Model packs, and the back end that runs them on the processor."""
