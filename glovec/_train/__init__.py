"""From the co-occurrence matrix to vectors."""
