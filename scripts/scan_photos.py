"""Every candidate that a scorer finds in a shard of the validation or the test photos."""

import math
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_sets
from hoglab.detection.photo_files import save_scan, shard_of
from hoglab.model_file import load
from hoglab.parallel import ordered_map, progress

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
detector = load(files.detector)
photos = [photo for one in load_sets(files.photos).values() for photo in one.photos]
shard = shard_of(photos, int(snakemake.wildcards.shard), job["shards"])
found = ordered_map(lambda photo: detector.detect(photo.read(), -math.inf), shard)
save_scan(snakemake.output.scan, list(progress(found, "scanning", len(shard))))
