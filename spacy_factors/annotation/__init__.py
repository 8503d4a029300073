"""From the term list and the teacher to partly labelled DocBins."""
