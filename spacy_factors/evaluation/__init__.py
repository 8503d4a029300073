"""Scores against labels that people made."""
