# A face detector from crops alone, scored on the CMU+MIT photos.
#
#   snakemake --cores all --configfile examples/faces.yaml

data_dir: data
download: true # What is missing there is fetched: see docs/data.md.

studies:
  - name: faces
    task: detect
    description: >-
      Trained on 36x36 crops of the Caltech 10,000 Web Faces and on face-free photos (Wu et al.;
      SUN), as assembled by J. Hays. Tested on the CMU+MIT photos (Rowley, Baluja and Kanade; Sung
      and Poggio).
    class: face
    train: {positives: faces/crops, negatives: faces/backgrounds}
    test:
      # 13 photos have no face, and so no line in the list. Of the 130, mona-lisa.jpg is left out,
      # because her face is among the training crops.
      cmu-mit: {images: faces/test, boxes: faces/ground_truth_bboxes.txt, unlisted: empty}
    min_size: 20 # As dlib, when it upsamples twice.
    iou: 0.3 # The true boxes cover the head, and the crops only the face.
    metric: ap
    false_alarms: 0.02 # Strict, because the validation scenes are small.
    scorers:
      hog:
        height: 36
        per_octave: 6
        negatives: 20000
        # The usual lambda of 0.0001 means C = 0.3, which does worse on the validation scenes.
        classifier: {kind: svm, C: 0.01}
        suppression: union
        overlap: 0.3
        vary: {cell: [6, 4, 3], mirror: [false, true], rounds: [1, 2]} # A second round is mined.
      channels: {shadows: 0.4} # The crops are all well lit.
