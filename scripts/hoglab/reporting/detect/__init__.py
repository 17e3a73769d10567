"""The sections of a detect study's page."""
