"""Features turn images into vectors. A new one is a file here and a line in `KINDS`."""

KINDS = {
    "intensity": "intensity.Intensity",
    "hog": "hog.Hog",
    "lrf": "lrf.LocalReceptiveFields",
    "tiny": "tiny.TinyImage",
    "words": "words.BagOfWords",
    "fisher": "fisher.FisherVector",
    "patches": "patches.PatchFisherVector",
    "colour": "colour.ColourFisherVector",
    "gist": "gist.Gist",
    "antifaces": "antifaces.Antifaces",
    "pretrained": "pretrained.Pretrained",
    "combined": "combined.Combined",
    "precomputed": "precomputed.Precomputed",
}

PARTS = {
    "pca": "pca.Pca",
    "impossible": "impossible.Impossible",
    "sift": "sift.Sift",
    "pixel_patches": "patches.Patches",
    "colour_statistics": "colour.ColourStatistics",
    "foreground": "foreground.Foreground",
    "codebook": "words.Codebook",
    "mixture": "mixture.Mixture",
}
