"""Words and terms: the lexicon, its vector spaces, the filters, the term list and the answers about it."""
