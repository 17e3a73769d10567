# The ready models. From hoglab's folder:
#
#   pip install ".[deep]" transformers
#   hoglab run examples/pedestrians.yaml --until download_data
#   snakemake --cores all --snakefile examples/ready-models/Snakefile
#   hoglab run examples/ready-models/config.yaml
#   cp results/pedestrian/model.npz scripts/hoglab/models/pedestrian.npz
#   cp data/fine-tuned/face.npz scripts/hoglab/models/face.npz

data_dir: data

studies:
  - name: pedestrian
    task: detect
    description: >-
      Trained on the INRIA person set (Dalal and Triggs, CVPR 2005), with model-labelled boxes from
      DETR for the people who have no label. Tested on its test photos and on TUD-Campus
      (Andriluka, Roth and Schiele, CVPR 2008; MOTChallenge).
    class: person
    train:
      images: inria/train/images
      boxes: [inria/train/annotations, model-labelled/people.csv]
      negatives: faces/backgrounds # Photos without people.
    test:
      inria: {images: inria/test/images, boxes: inria/test/annotations}
      tud-campus: {images: tud-campus/img1, boxes: tud-campus/gt/gt.txt}
    aspect: 0.41
    min_size: 100
    metric: miss_rate
    false_alarms: 0.1
    scorers:
      network: {height: 40, max_stride: 16, effort: 0.7}

  - name: face
    task: detect
    description: >-
      The face model that the Snakefile in this folder fine-tunes, tested on the CMU+MIT photos
      (Rowley, Baluja and Kanade; Sung and Poggio). One of them, the Mona Lisa, is also among
      its training crops.
    model: fine-tuned/face.npz
    test:
      cmu-mit: {images: faces/test, boxes: faces/ground_truth_bboxes.txt, unlisted: empty}
    iou: 0.3 # The true boxes cover the head, and the crops only the face.
