"""Files of any kind: reading, safe writing, and the stored forms."""
