"""The slow, knowledgeable model that expands the seeds and labels a sample of the text. It never ships."""
