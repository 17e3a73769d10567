# Each kind of component in plain words, for the sentence that says what a model is.
kinds:
  features:
    antifaces: the responses of Antiface detectors, which are near zero on the object
    colour: Fisher vectors of local colour
    fisher: Fisher vectors of SIFT descriptors (statistics of local edge patterns)
    gist: GIST (the energy of textures on a coarse grid)
    hog: histograms of oriented gradients (HOG)
    intensity: grey pixels
    lrf: local receptive fields (filters that a small network learned)
    patches: Fisher vectors of small pixel patches
    precomputed: your precomputed vectors
    pretrained: the embedding of a pretrained network
    tiny: a tiny grey thumbnail
    words: a bag of visual words (counts of local edge patterns)
  classifiers:
    bayes: a naive Bayes classifier
    boosting: boosted decision trees
    gmm: a Gaussian mixture model (GMM) for each class
    knn: a vote of the nearest training samples (k-NN)
    sequential: a chain of tests that must all accept
    svm: a support vector machine (SVM)
    vote: a vote among detectors
  detection:
    antifaces: a sliding window of Antiface detectors, which respond near zero on the object
    channels: >-
      a sliding window of boosted decision trees on colour and edge channels, whose best boxes
      small neural networks check and adjust
    hog: a sliding window that classifies histograms of oriented gradients (HOG)
    network: a one-stage neural network on a pretrained backbone

# A page explains each term where it first appears. `match` is a regular expression, where the
# term itself will not do.
terms:
  Precision: {means: The share of a model's claims that are right.}
  Recall: {means: The share of the true cases that a model finds.}
  F1: {means: The harmonic mean of precision and recall. 1 is perfect.}
  Threshold: {means: The lowest score that a model acts on. Lowering it finds more and errs more.}
  Validation:
    means: >-
      Scoring a model on samples that it did not learn from, in order to choose among models and
      settings. Test samples are kept out of every choice.
  False alarm: {means: A reported box that matches no true object of its class.}
  AP:
    match: \bAP\b|mAP
    means: Average precision, the area under the curve of precision against recall. 1 is perfect.
  mAP:
    match: mAP
    means: >-
      The mean AP over the classes that have objects in the set. mAP50 takes a box as right if it
      overlaps a true one by 50%.
  mAP50-95:
    match: AP50-95
    means: The mean over required overlaps from 50% to 95%, which rewards exact boxes.
  IoU: {means: "Intersection over union: the area that two boxes share, over the area that they cover."}
  Log-average miss rate:
    means: >-
      The geometric mean of the share of objects missed, over nine thresholds that give 0.01 to 1
      false alarms an image. It sums up a curve, and is not what the default threshold misses.
  Error:
    match: \b[Ee]rrors?\b
    means: The share of samples that get a wrong label.
  Mean class accuracy: {means: "The mean of the classes' recalls, so a rare class counts as much as a common one."}
  AUC: {means: "The area under the ROC curve: the chance that a positive sample outscores a negative one."}
  ROC curve: {means: "The true positive rate against the false positive rate, as the threshold moves."}
  True and false positive rate (TPR, FPR):
    match: positive rate|\bTPR\b|ROC curve
    means: The shares of the positive and of the negative samples that are accepted.
  95% interval: {means: The range in which the figure would probably lie on much more data of the same sort.}
  McNemar's test: {means: "Its p is the chance of so large a difference in errors between two equally good models."}
  C:
    match: '\bC (=|swept)'
    means: An SVM's cost of a training sample on the wrong side of its margin. More fits more tightly.
  K:
    match: '\bK (=|swept)'
    means: The number of Gaussians in each class's mixture.
  k:
    match: '\bk (=|swept)'
    means: The number of nearest training samples that vote.
  PCA:
    match: '\bPCA\b|\bpca (=|swept)'
    means: >-
      Principal component analysis. It shortens vectors by keeping the directions (components, or
      axes) along which they vary most.
  Sweep:
    match: '[Ss]weep|swept|\.tuned'
    means: Trying several values of one setting. A model named .tuned has those that validated best.
  Fusion: {means: One decision from the mean or the maximum of several models' scores.}
  Fold: {means: A part of the training samples. Each in turn validates a model that learned from the others.}
  Overfitting: {means: Fitting the training samples so tightly that new ones are judged worse.}
  Log-odds: {means: "The logarithm of p / (1 - p) for a probability p, so 0 means even."}
  Confusion matrix: {means: Counts of each true class by predicted class. The diagonal is right.}
  ECE:
    means: >-
      Expected calibration error: the mean gap between the stated probability and the share that is
      right. With few samples, most of it is noise.
  Pyramid: {means: Copies of a photo at ever smaller sizes, so that one window finds objects of every size.}
