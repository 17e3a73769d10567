# Seven kinds of sea animal: a HOG template, boosted channels and a pretrained network, compared.
#
#   pip install ".[deep]"
#   hoglab run examples/aquarium.yaml

data_dir: data
download: true # What is missing there is fetched (70 MB): see docs/data.md.

studies:
  - name: aquarium
    task: detect
    description: >-
      The Aquarium data set (Roboflow; CC BY 4.0), with its own splits. Its classes are very
      unequal, and many of its objects are small or overlap.
    dataset: aquarium
    scorers: {hog: {}, channels: {}, network: {}}
