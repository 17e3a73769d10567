"""Figures, annotated frames and pages."""
