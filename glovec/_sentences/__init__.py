"""SIF sentence embeddings."""
