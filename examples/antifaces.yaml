# Antifaces and its three extensions, on crops and on whole photos. See docs/antifaces.md.
#   snakemake --cores all --configfile examples/antifaces.yaml

data_dir: data
download: true # What is missing there is fetched: see docs/data.md.

studies:
  - name: antifaces
    task: classify
    train: {images: cbcl/train}
    test: {images: cbcl/test}
    metric: auc
    roc_convention: antiface
    # Most training faces have a near twin and all are well aligned, so plain folds would
    # score every model as perfect.
    near_duplicates: 0.9
    validate_on: distorted
    augment: 2
    folds: 3
    features:
      ten: &ten {kind: antifaces, detectors: 10, sweep: {smoothness: [0.001, 0.01, 0.1, 1]}}
      ten-largest: {<<: *ten, objective: largest}
      twenty: {<<: *ten, detectors: 20}
      pixels: {kind: tiny, side: 19}
      hog: {cell: 3}
      fine-hog: {kind: hog, variant: felzenszwalb, size: [36, 36], cell: 6}
    classifiers:
      sequential: {features: [ten, ten-largest]}
      vote: {quorum: 0.8, features: [ten, ten-largest]}
      bayes: {features: [ten, ten-largest]}
      svm: {kernel: rbf, C: 4, features: [twenty, pixels, hog, fine-hog]}
    fusion: {members: [pixels/svm, hog/svm, fine-hog/svm], rules: [mean]}

  - name: antiface-scan
    task: detect
    class: face
    train: {positives: faces/crops, negatives: faces/backgrounds}
    test:
      cmu-mit: {images: faces/test, boxes: faces/ground_truth_bboxes.txt, unlisted: empty}
    iou: 0.3
    metric: ap
    scorers:
      sequential: &scan
        kind: antifaces
        suppression: union
        overlap: 0.3
        negatives: 20000
        vary: {feature.smoothness: [0.001, 0.1]}
      vote: {<<: *scan, classifier: {kind: vote}}
      bayes: {<<: *scan, classifier: {kind: bayes}}
      svm:
        <<: *scan
        feature: {detectors: 20}
        classifier: {kind: svm, kernel: rbf, C: 1}
        shortlist: 0.02
        negatives: 60000
