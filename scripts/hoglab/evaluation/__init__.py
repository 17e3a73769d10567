"""Measures of how well models do."""
