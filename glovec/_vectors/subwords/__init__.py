"""Vectors for the pieces of words, from which an unknown word gets its own."""
