"""Signatures in one `.npz`, so that a later job need not decode the images again."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hoglab.datasets.duplicates.keypoints import Keypoints
from hoglab.datasets.duplicates.signature import Signature


def save_signatures(signatures: Sequence[Signature], path: Path | str) -> None:
    keypoints = [Keypoints.none(), *(one.keypoints for one in signatures)]
    with Path(path).open("wb") as file:
        np.savez(
            file,
            jpegs=np.frombuffer(b"".join(one.jpeg for one in signatures), np.uint8),
            jpeg_ends=np.cumsum([len(one.jpeg) for one in signatures], dtype=int),
            sides=np.array([one.side for one in signatures], int),
            layouts=np.array([one.layout for one in signatures]),
            names=np.array([one.name for one in signatures], str),
            keypoint_ends=np.cumsum([len(one.keypoints) for one in signatures], dtype=int),
            places=np.concatenate([own.places for own in keypoints]),
            descriptors=np.concatenate([own.descriptors for own in keypoints]),
            mirrored=np.concatenate([own.mirrored for own in keypoints]),
        )


def load_signatures(path: Path | str) -> list[Signature]:
    with np.load(path) as file:
        jpegs = map(bytes, np.split(file["jpegs"], file["jpeg_ends"]))
        fields = [file[key] for key in ("places", "descriptors", "mirrored")]
        keypoints = map(Keypoints, *(np.split(one, file["keypoint_ends"]) for one in fields))
        sides, names = file["sides"].tolist(), file["names"].tolist()
        return list(map(Signature, jpegs, sides, keypoints, file["layouts"], names))
