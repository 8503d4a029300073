"""Getting texts into a run's store and corpus, and out again."""
