"""From documents to a vocabulary and a stream of word ids."""
