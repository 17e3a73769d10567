# The pedestrian study: features and classifiers on crops, then detection in photos and video.
#
#   snakemake --cores all --configfile examples/pedestrians.yaml

data_dir: data
download: true # What is missing there is fetched: see docs/data.md.

studies:
  - name: pedestrian-crops
    task: classify
    description: >-
      Pedestrians against background, in 25x50 crops cut from the INRIA person set
      (Dalal and Triggs, CVPR 2005).
    train: {images: inria/train/images, boxes: inria/train/annotations, crop: [25, 50], per_class: 1500}
    test: {images: inria/test/images, boxes: inria/test/annotations, crop: [25, 50], per_class: 500}
    folds: 3
    features:
      intensity: {}
      hog: {cell: 5}
      lrf: {branches: 16}
    classifiers:
      svm:
        C: 2
        sweep:
          C: [0.001, 0.00316, 0.01, 0.0316, 0.1, 0.316, 1, 3.16, 10, 31.6, 100, 316, 1000]
          pca: [5, 10, 20, 50, 100]
      gmm:
        K: 5
        pca: 20
        sweep: {K: [1, 2, 3, 4, 5, 6, 7], pca: [5, 10, 20, 30, 50, 100]}
    fusion: {members: [hog/svm, lrf/svm], rules: [mean, max], raw: true}

  - name: pedestrians
    task: detect
    description: >-
      Trained on the INRIA person set (Dalal and Triggs, CVPR 2005). Tested on its test photos and
      on TUD-Campus (Andriluka, Roth and Schiele, CVPR 2008; MOTChallenge). INRIA's training photos
      show many people who have no label, so validation figures are far worse than test figures.
    train:
      images: inria/train/images
      boxes: inria/train/annotations
      negatives: faces/backgrounds # Photos without people.
    test:
      inria: {images: inria/test/images, boxes: inria/test/annotations}
      tud-campus: {images: tud-campus/img1, boxes: tud-campus/gt/gt.txt}
    aspect: 0.41
    min_size: 100
    validation_share: 0.12
    metric: miss_rate
    false_alarms: 1 # About nine in ten of those on the validation photos are unlabelled people.
    scorers:
      hog-svm:
        kind: hog
        classifier: {kind: svm, C: 0.03}
        sweep: {C: [0.003, 0.01, 0.03, 0.1]}
        colour: true
        negative_overlap: 0.3 # Parts of people count as background.
      hog-gmm:
        kind: hog
        classifier: {kind: gmm, K: 5, pca: 20}
        sweep: {K: [1, 2, 3, 5, 7], pca: [10, 20, 30]}
        colour: true
        rounds: 2
        per_octave: 4
      channels: {}
    apply: # Left out if you lack these frames. Their one pedestrian grows from about 55 px.
      - {path: delft-lab/test_sequence, name: delft, min_size: 50, optional: true}
      - path: delft-lab/test_sequence
        name: delft-remedies
        min_size: 50
        confirm: true
        feet: [0.45, 1] # Set by eye: this camera looks down.
        optional: true
