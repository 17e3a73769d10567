# Red cells, white cells and platelets in blood smears: one model for a data set as it was downloaded.
#
#   hoglab run examples/blood-cells.yaml

data_dir: data
download: true # What is missing there is fetched (10 MB): see docs/data.md.

studies:
  - name: blood-cells
    task: detect
    description: >-
      The BCCD data set (shenggan, from cosmicad and akshaylamba; MIT licence), with its own splits.
      Many red cells have no box, so some of the false alarms are real cells.
    dataset: bccd
