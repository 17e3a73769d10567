"""The `antifaces` scorer: Antiface detectors at every pixel."""
