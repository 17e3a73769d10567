"""Scorers find objects in an image. A new one is a file here and a line in `KINDS`."""

KINDS = {
    "hog": "hog.scorer.HogScorer",
    "channels": "channels.scorer.BoostedChannels",
    "network": "network.scorer.NetworkScorer",
    "antifaces": "antifaces.scorer.AntifaceScorer",
}

PARTS = {
    "scales": "network.scales.Scales",
    "detector": "detector.Detector",
    "postprocessor": "postprocessing.Postprocessor",
    "bank": "window_scorer.WindowBank",
    "window": "window.Window",
    "cascade": "channels.cascade.Cascade",
    "proposer": "channels.proposer.Proposer",
    "refiner": "channels.refiner.Refiner",
    "refiner_network": "channels.network.Network",
}
