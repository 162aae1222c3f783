"""Raw text: documents, and the spaCy pipelines that parse them."""
