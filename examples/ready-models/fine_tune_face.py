"""The `face` model: the first one, fine-tuned on real surroundings and on faces cut by the frame.

The cascade is trained anew, and the networks go on from their weights.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import hoglab
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.files import list_images
from hoglab.data.images import image_size
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.cascade_stage import CascadeStage
from hoglab.detection.channels.network_stage import NetworkStage
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.operating_point import fit_postprocessor
from hoglab.model_file import save
from hoglab.parallel import ordered_map, set_threads

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

SHAPE = ObjectShape(aspect=1, min_size=20, typical_size=36, has_context=False, colour=False)
"""That of the crops, for which the first model's windows were made."""
SHORTER = {"windows": 250_000, "rounds": 3}
"""For fine-tuning. The other settings are the first model's."""
SCALES_PER_OCTAVE, PROPOSALS = 6, 30
"""For the finished model: the fastest scan that lost no AP on degraded validation photos."""
FALSE_ALARMS = 0.05
"""An image, on the validation photos. The first model's threshold gives about as many there."""

set_threads(snakemake.threads)
data = snakemake.input
photos = read_labelled_photos(data.images, data.boxes, unlisted="empty").photos
validation = photos[::5]
with_faces = [photo for photo in photos if len(photo.boxes) and photo not in validation]
backgrounds = [Photo(path, image_size(path)) for path in list_images(Path(data.backgrounds))]
training = TrainingSet(with_faces + backgrounds, list_images(Path(data.crops)), [SHAPE])

detector = hoglab.load(data.detector)
scorer = detector.scorer
settings = scorer.settings() | SHORTER
proposer = CascadeStage.of(settings).train(training)
refiners = [
    NetworkStage.of(settings).train(training, proposer, index, network)
    for index, network in enumerate(scorer.refiner_.networks)
]
scorer.assemble(proposer, refiners)
scorer.scales_per_octave, scorer.proposals = SCALES_PER_OCTAVE, PROPOSALS

candidates = list(ordered_map(lambda photo: detector.candidates(photo.read()), validation))
fitted = fit_postprocessor(candidates, validation, 1, Protocol(0.3), scorer.floor_, FALSE_ALARMS)
save(replace(detector, postprocessor=fitted), snakemake.output.detector, compress=True)
