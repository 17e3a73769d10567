# hoglab's demo, and a starting point for your own studies. docs/config.md lists every key.
#
# Your own classifier needs only this, with a folder of images for each class:
#
#   - name: plants
#     task: classify
#     train: {images: photos/train}
#
# Your own detector needs only this, with boxes as VOC, COCO, YOLO, MOT or CSV:
#
#   - name: birds
#     task: detect
#     train: {images: birds/train, boxes: birds/train.json}
#
# Paths that start with `demo:` lead to data that the workflow makes from scikit-image's photographs.

studies:
  - name: demo-crops
    task: classify
    description: Drawn walkers against their backgrounds, in 25x50 crops.
    train: {images: "demo:walkers/train", boxes: "demo:walkers/train.csv", crop: [25, 50], per_class: 400}
    test: {images: "demo:walkers/test", boxes: "demo:walkers/test.csv", crop: [25, 50]}
    folds: 3
    features: # name -> settings; `kind` defaults to the name
      intensity: {}
      hog: {cell: 5}
      lrf: {branches: 16}
    classifiers: # each runs on every feature, unless its `features` lists some
      svm: {C: 2, sweep: {C: [1e-3, 0.01, 0.1, 1, 10]}}
      gmm: {K: 2, pca: 20, features: [hog], sweep: {K: [1, 2, 3, 5], pca: [5, 10, 20, 40]}}
    fusion: {members: [hog/svm, lrf/svm], rules: [mean, max], raw: true}

  - name: demo-textures
    task: classify
    description: Six textures, in blurred and noisy patches of photographs.
    train: {images: "demo:textures/train"}
    test: {images: "demo:textures/test"}
    features:
      tiny: {}
      words: {words: 50, samples: 10000, levels: [0, 1]}
    classifiers:
      knn: {k: 3, sweep: {k: [1, 3, 5, 7, 9]}}
      svm: {kernel: chi2, C: 10, features: [words]}

  - name: demo-antifaces
    task: classify
    description: Antiface detectors and their four decisions, on 200 small face and non-face patches.
    train: {images: "demo:faces"} # no `test`, so a seeded quarter is set aside
    metric: auc
    roc_convention: antiface
    folds: 3
    features:
      antifaces: {detectors: 10, smoothness: 0.001}
    classifiers: {sequential: {}, vote: {}, bayes: {}, svm: {kernel: rbf}}

  - name: demo-walkers
    task: detect
    description: Drawn walkers and dogs, found by one model in whole pictures and in a clip.
    train: {images: "demo:walkers/train", boxes: "demo:walkers/train-with-dogs.csv"}
    test: {images: "demo:walkers/test", boxes: "demo:walkers/test-with-dogs.csv"}
    scorers:
      hog: {cell: 6, rounds: 2, negatives: 2000, mined: 1000, sweep: {C: [0.001, 0.01, 0.1]}}
      channels: {windows: 10000, trees: 64, rounds: 2, filters: 16, networks: 1} # a quick sketch
    apply: ["demo:walkers/clip.mp4"]

  - name: demo-face-model
    task: detect
    description: The ready face model on a real photograph, NASA's portrait of Eileen Collins.
    model: face
    apply: ["demo:photos/astronaut.png"]
