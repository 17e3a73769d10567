"""Scorers find objects in a pyramid. A new one is a file here and a line in `KINDS`."""

KINDS = {
    "hog": "hog_scorer.HogScorer",
    "channels": "boosted.BoostedChannels",
    "antifaces": "antifaces.AntifaceScorer",
}

PARTS = {
    "detector": "detector.Detector",
    "window": "window.Window",
    "cascade": "cascade.Cascade",
    "verifier": "verifier.Verifier",
    "network": "network.Network",
}
