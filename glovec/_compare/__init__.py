"""Compares how two corpora use each word."""
