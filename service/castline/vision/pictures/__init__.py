"""From decoded frames to the pictures that are worth examining."""
