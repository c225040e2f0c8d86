"""From a corpus to token ids and a vocabulary."""
