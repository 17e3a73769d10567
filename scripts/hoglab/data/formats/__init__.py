"""Readers of single file formats, which the modules above them choose among."""
