"""Scores on analogies, word pairs and sentence pairs."""
