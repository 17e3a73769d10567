# Scene recognition, from tiny images to Fisher vectors. See docs/scenes.md.
#   snakemake --cores all --configfile examples/scenes.yaml

data_dir: data
download: true # What is missing there is fetched: see docs/data.md.

studies:
  - name: scenes15
    task: classify
    train: {images: scenes15/train}
    test: {images: scenes15/test, per_class: 100} # Drop per_class for all 2,985.
    max_side: null
    features:
      tiny16: {kind: tiny, side: 16}
      tiny32: {kind: tiny, side: 32}
      words:
        <<: &words {kind: words, words: 200, samples: 50000, sift: {step: 8, bins: [4, 8], mirror: true}}
        sweep:
          words: [50, 200, 400]
          sift.step: [4, 8, 16]
          sift.window: [flat, gaussian]
      codebook: {<<: *words, sigma: 0.1, sweep: {sigma: [0.05, 0.1, 0.2]}}
      summed: {<<: *words, levels: [0, 1, 2], pyramid: summed}
      concatenated: {<<: *words, levels: [0, 1, 2], pyramid: concatenated}
      pyramid: {<<: *words, levels: [0, 1, 2], pyramid: weighted, words: 400}
      gist: {mirror: true}
      words-gist: {kind: combined, parts: [words, gist]}
      small-fisher:
        kind: fisher
        gaussians: 30
        bands: 1
        samples: 50000
        sweep: {gaussians: [10, 30, 50]}
      fisher: {gaussians: 128, sift: {step: 4, bins: [3, 4, 6, 8], mirror: true}}
      patches: {mirror: true}
      everything: {kind: combined, parts: [fisher, patches, gist, words], weights: [20, 10, 2, 1]}
    classifiers:
      knn:
        features: [tiny16, tiny32, words]
        sweep: {k: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21]}
      chi2:
        {kind: svm, kernel: chi2, C: 10, features: [words, codebook, summed, concatenated]}
      intersection:
        {kind: svm, kernel: intersection, C: 10, features: [pyramid], sweep: {C: [0.1, 1, 10, 100]}}
      rbf:
        {kind: svm, kernel: rbf, C: 5, features: [gist, words-gist], sweep: {C: [1, 5, 25]}}
      linear:
        {kind: svm, C: 10, features: [small-fisher, fisher, patches, everything]}
      linear-pca:
        {kind: svm, C: 10, pca: 200, features: [small-fisher], sweep: {pca: [50, 200, 800]}}

  # To run this on SIFT files of your own, laid out as CLASS/NAME.jpg and CLASS/NAME.jpg.mat:
  # set `at: files`, drop `test` for a seeded split, and make `train`
  #   {images: FOLDER, exclude: ["*_resized.jpg"]}
  - name: scenes8
    task: classify
    train:
      images: scenes15/train
      classes: &eight [Coast, Forest, Highway, InsideCity, Mountain, OpenCountry, Street, TallBuilding]
    test: {images: scenes15/test, classes: *eight, per_class: 50}
    features:
      level0: &level0 {kind: words, words: 50, samples: 30000, sift: {at: keypoints}}
      level1: {<<: *level0, levels: [1]}
      both: {<<: *level0, levels: [0, 1]}
    classifiers:
      svm: {C: 10, multiclass: one-against-one, sweep: {C: [1, 3, 10, 30, 100, 300]}}
      knn:
        features: [both]
        compare_with: svm
        sweep: {k: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21]}
