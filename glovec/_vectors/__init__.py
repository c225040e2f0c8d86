"""Finished word vectors, and their files."""
