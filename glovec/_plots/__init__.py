"""Pictures, and files for the Embedding Projector."""
