"""Every candidate that a scorer finds in a shard of the validation or the test photos."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.scans import save_candidates
from hoglab.model_file import load
from hoglab.parallel import ordered_map, progress, shard_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
detector, sets = load(snakemake.input.detector), load_sets(snakemake.input.photos)
photos = [photo for labelled in sets.values() for photo in labelled.photos]
shard = shard_of(photos, int(snakemake.wildcards.shard), job["shards"])
found = ordered_map(lambda photo: detector.candidates(photo.read()), shard)
save_candidates(snakemake.output.scan, list(progress(found, "scanning", len(shard))))
