# The TU Delft pedestrian lab, from your own copy of its MATLAB files, of either edition:
#
#   snakemake --cores all --configfile examples/delft-lab.yaml --config data_dir=FOLDER
#
# FOLDER/delft-lab holds the .mat files and test_sequence/, as docs/data.md lists them.

studies:
  - name: delft-crops
    task: classify
    description: >-
      Pedestrians against background, from the precomputed features of the pedestrian lab of
      TU Delft's Intelligent Vehicles group (M. Enzweiler).
    positive: ped
    train:
      # The label column that leads each matrix of the 2011 edition is recognised and dropped.
      vectors:
        intensity:  # data_intensity_25x50.mat in 2011, data_int.mat later
          ped: {file: delft-lab/data_int*.mat, variable: ped_train_int*}
          garb: {file: delft-lab/data_int*.mat, variable: garb_train_int*}
        hog:
          ped: {file: delft-lab/data_hog.mat, variable: ped_train_hog}
          garb: {file: delft-lab/data_hog.mat, variable: garb_train_hog}
        lrf:
          ped: {file: delft-lab/data_lrf.mat, variable: ped_train_lrf}
          garb: {file: delft-lab/data_lrf.mat, variable: garb_train_lrf}
      pixels: {feature: intensity, size: [25, 50]}
      check_labels:  # only later editions have this file
        file: delft-lab/data_labels.mat
        variables: {ped: ped_train_labels, garb: garb_train_labels}
    test:
      vectors:
        intensity:
          ped: {file: delft-lab/data_int*.mat, variable: ped_test_int*}
          garb: {file: delft-lab/data_int*.mat, variable: garb_test_int*}
        hog:
          ped: {file: delft-lab/data_hog.mat, variable: ped_test_hog}
          garb: {file: delft-lab/data_hog.mat, variable: garb_test_hog}
        lrf:
          ped: {file: delft-lab/data_lrf.mat, variable: ped_test_lrf}
          garb: {file: delft-lab/data_lrf.mat, variable: garb_test_lrf}
      pixels: {feature: intensity, size: [25, 50]}
      check_labels:
        file: delft-lab/data_labels.mat
        variables: {ped: ped_test_labels, garb: garb_test_labels}
    folds: 3
    classifiers: &classifiers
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

  # The second data set trains the scorer for the video, whose region proposals come with their HOG.
  - name: delft-video
    task: classify
    optional: true
    description: >-
      Pedestrian detection on the precomputed region proposals of the pedestrian lab of
      TU Delft's Intelligent Vehicles group (M. Enzweiler).
    positive: ped
    train:
      vectors:
        hog:
          ped: {file: delft-lab/new_data_hog.mat, variable: ped_train_hog}
          garb: {file: delft-lab/new_data_hog.mat, variable: garb_train_hog}
    test:
      vectors:
        hog:
          ped: {file: delft-lab/new_data_hog.mat, variable: ped_test_hog}
          garb: {file: delft-lab/new_data_hog.mat, variable: garb_test_hog}
    folds: 3
    classifiers: *classifiers
    proposals:
      file: delft-lab/test_sequence/setup_c12_o9.mat
      images: delft-lab/test_sequence
      # Temporal filters for false alarms:
      # threshold: 0.5
      # confirm: true
      # feet: [0.45, 1]  # set by eye: this camera looks down a little
