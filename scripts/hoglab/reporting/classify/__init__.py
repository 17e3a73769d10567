"""The sections of a classify study's page."""
