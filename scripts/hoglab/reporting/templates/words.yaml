# Each kind of component in plain words, for the sentence that says what a model is.
# A name in braces is one of its fields.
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
    pretrained: the embedding of the pretrained network {model} (licence {origin_.licence})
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
      a sliding window of boosted decision trees on colour and edge channels, followed by small
      neural networks that check and adjust its boxes
    hog: a sliding window that classifies histograms of oriented gradients (HOG)
    network: a one-stage neural network on the pretrained backbone {backbone}

# A page explains each of these where it first appears.
terms:
  Precision: The share of a model's positive answers that are right.
  Recall: The share of the true cases that a model finds.
  F1: The harmonic mean of precision and recall. 1 is perfect.
  Score: >-
    How sure a model is, as log-odds: 0 is 50% and 2.2 is 90%. Models from hoglab 0.1 have a scale
    of their own.
  Threshold: The lowest score that a model acts on. A lower one finds more, but less surely.
  Validation: >-
    Scoring a model on samples that it did not learn from, in order to choose among models and
    settings. Test samples are kept out of every choice.
  Hit: A reported box that matches a true object. An object with no such box is a miss.
  False alarm: A reported box that matches no true object of its class.
  AP: Average precision, the area under the curve of precision against recall. 1 is perfect.
  mAP: >-
    The mean AP over the classes that have objects in the set. mAP50 takes a box as right if it
    overlaps a true one by 50%.
  mAP50-95: The mean over required overlaps from 50% to 95%, which rewards exact boxes.
  IoU: Intersection over union, the area that two boxes share over the area that they cover.
  Log-average miss rate: >-
    The geometric mean of the share of objects missed, over nine thresholds that give 0.01 to 1
    false alarms per image. It sums up a curve, and is not what the default threshold misses.
  Error: The share of samples that get a wrong label.
  Mean class accuracy: The mean of the classes' recalls, so a rare class counts like a common one.
  AUC: The area under the ROC curve, or the chance that a positive sample outscores a negative one.
  ROC curve: The true positive rate against the false positive rate, as the threshold moves.
  True and false positive rate (TPR, FPR): >-
    The shares of the positive and of the negative samples that are accepted.
  95% interval: The range in which the figure would probably lie on much more data of the same sort.
  McNemar's test: Its p is the chance of so large a difference between two equally good models.
  C: An SVM's cost of a training sample on the wrong side of its margin. More fits more tightly.
  K: The number of Gaussians in each class's mixture.
  k: The number of nearest training samples that vote.
  PCA: >-
    Principal component analysis. It shortens vectors by keeping the directions (components, or
    axes) along which they vary most.
  Sweep: Trying several values of one setting. A model named .tuned has those that validated best.
  Fusion: One decision from the mean or the maximum of several models' scores.
  Fold: A part of the training samples. Each in turn validates a model that learned from the others.
  Overfitting: Fitting the training samples so tightly that new ones are judged worse.
  Log-odds: The logarithm of p / (1 - p) for a probability p, so 0 means even.
  Confusion matrix: Counts of each true class by predicted class. Right answers lie on the diagonal.
  ECE: >-
    Expected calibration error, the mean gap between the stated probability and the share that is
    right. With few samples, most of it is noise.
  Embedding: The vector in which a network sums up an image. Images that are alike get alike vectors.
  Backbone: The part of a network that was trained beforehand, on other images, to describe them.
  Stride: The distance, in pixels, between the places where a network looks for an object.
  Cascade: A row of ever stricter tests, which turns most windows down after the first few.
  Loss: How wrong a network is on its training images. Training makes it fall.
  Pyramid: Copies of a photo at ever smaller sizes, so that one window finds objects of every size.

# Regular expressions for the terms that appear in other forms.
patterns:
  Score: '\b([Ss]core|[Tt]hreshold)s?\b'
  Loss: '\b[Ll]oss(es)?\b'
  Validation: '\b[Vv]al(id|idation)?\b'
  AP: '\bAP\b|mAP'
  mAP: mAP
  mAP50-95: AP50-95
  True and false positive rate (TPR, FPR): 'positive rate|\bTPR\b|ROC curve'
  C: '\bC (=|swept)'
  K: '\bK (=|swept)'
  k: '\bk (=|swept)'
  PCA: '\bPCA\b|\bpca (=|swept)'
  Sweep: '[Ss]weep|swept|\.tuned'
