"""The commands for labelled corpora and Brown clusters."""
