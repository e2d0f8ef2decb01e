"""Whatever a user passes as a corpus, as one stream of documents."""
