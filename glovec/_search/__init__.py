"""An index of documents, searched by meaning and by exact words."""
