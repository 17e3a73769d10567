"""Classifiers turn vectors into decision values. A new one is a file here and a line in `KINDS`."""

KINDS = {
    "svm": "svm.Svm",
    "gmm": "gmm.GaussianMixtures",
    "knn": "knn.NearestNeighbours",
    "boosting": "boosting.BoostedTrees",
    "bayes": "bayes.NaiveBayes",
    "sequential": "acceptance.Sequential",
    "vote": "acceptance.Vote",
}

PARTS = {
    "image_classifier": "image_classifier.ImageClassifier",
    "calibrator": "calibration.Calibrator",
    "fusion": "fusion.Fusion",
}
