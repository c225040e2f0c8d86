"""From token ids to the co-occurrence matrix."""
