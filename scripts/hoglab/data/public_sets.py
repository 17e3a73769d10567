"""The public data sets that the examples use: who made them, and where their files are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """Files of one type in one folder of a repository, or a single file."""

    source: str
    target: str
    """Its place in the set's folder."""
    count: int = 1
    suffixes: tuple[str, ...] = ()
    """Empty for a single file."""
    depth: int = 1
    """2 if the files lie in a folder for each class."""


@dataclass(frozen=True)
class PublicSet:
    makers: str
    terms: str
    repository: str
    commit: str
    parts: tuple[Part, ...]
    single_files: tuple[str, ...] = ()
    """Paths to fetch one by one, where the repository's archive is far larger than the data."""

    def provides(self, path: str) -> bool:
        """Whether a path inside the set's folder is a part, or is above or below one."""
        return any(
            f"{part.target}/".startswith(f"{path}/") or path.startswith(f"{part.target}/")
            for part in self.parts
        )


_RESEARCH = "No open licence is confirmed: use it for research only, and do not pass it on."
_INRIA = "dataset/inria_person/PICTURES_LABELS"
_PHOTOS = (".jpg", ".jpeg", ".png")
_CAMPUS = "data/sequences/TUD-Campus"

_AQUARIUM = {"train": 448, "valid": 127, "test": 63}

PUBLIC_SETS = {
    "bccd": PublicSet(
        makers="BCCD, the Blood Cell Count and Detection data set: shenggan, from the photos and "
        "boxes of cosmicad and akshaylamba",
        terms="MIT licence: keep its copyright notice with any copy.",
        repository="Shenggan/BCCD_Dataset",
        commit="d272fb14cdff6e473fafeeeba32aba5f560e9e43",
        parts=(
            Part("BCCD/JPEGImages", "JPEGImages", 364, (".jpg",)),
            Part("BCCD/Annotations", "Annotations", 364, (".xml",)),
            Part("BCCD/ImageSets/Main", "ImageSets/Main", 4, (".txt",)),
        ),
    ),
    "aquarium": PublicSet(
        makers="Aquarium: Roboflow",
        terms="CC BY 4.0: credit its makers.",
        repository="Chandra0804/Underwater-Object-Detection-YOLO-V8",
        commit="a54dbe6961dd8cea077fe673ef9e50f779a46afb",
        parts=(
            *(
                Part(f"aquarium_pretrain/{split}/{kind}", f"{split}/{kind}", count, (suffix,))
                for split, count in _AQUARIUM.items()
                for kind, suffix in (("images", ".jpg"), ("labels", ".txt"))
            ),
            Part("aquarium_pretrain/data.yaml", "data.yaml"),
        ),
    ),
    "inria": PublicSet(
        makers="INRIA Person: Dalal and Triggs, CVPR 2005",
        terms=_RESEARCH,
        repository="YoungYoung619/pedestrian-detection-in-hazy-weather",
        commit="d78d4c4a6356e26fad21106367fefd252e5f42df",
        parts=(
            Part(f"{_INRIA}_TRAIN/PICTURES", "train/images", 614, _PHOTOS),
            Part(f"{_INRIA}_TRAIN/ANOTATION", "train/annotations", 614, (".xml",)),
            Part(f"{_INRIA}_TEST/PICTURES", "test/images", 288, _PHOTOS),
            Part(f"{_INRIA}_TEST/ANOTATION", "test/annotations", 288, (".xml",)),
        ),
    ),
    "tud-campus": PublicSet(
        makers="TUD-Campus: Andriluka, Roth and Schiele, CVPR 2008; boxes from MOTChallenge",
        terms="CC BY-NC-SA 3.0: credit its makers, no commercial use, share alike.",
        repository="st235/HSE.DeepLearning",
        commit="81a620fcd5c8676ac0f76e528be08a7e6b2bef1c",
        parts=(
            Part(f"{_CAMPUS}/img1", "img1", 71, (".jpg",)),
            Part(f"{_CAMPUS}/gt/gt.txt", "gt/gt.txt"),
            Part(f"{_CAMPUS}/seqinfo.ini", "seqinfo.ini"),
        ),
        single_files=(
            *(f"{_CAMPUS}/img1/{frame:06}.jpg" for frame in range(1, 72)),
            f"{_CAMPUS}/gt/gt.txt",
            f"{_CAMPUS}/seqinfo.ini",
        ),
    ),
    "faces": PublicSet(
        makers="Caltech 10,000 Web Faces; backgrounds of Wu et al. and SUN; CMU+MIT photos of "
        "Rowley, Baluja, Kanade, Sung and Poggio; assembled by J. Hays",
        terms=_RESEARCH,
        repository="db-coder/Face-Detection-with-Sliding-Window",
        commit="144d5de47d64615b47d64b3025f63bfb4907956a",
        parts=(
            Part("data/caltech_faces/Caltech_CropFaces", "crops", 6713, (".jpg",)),
            Part("data/train_non_face_scenes", "backgrounds", 274, (".jpg",)),
            Part("data/test_scenes/test_jpg", "test", 130, (".jpg",)),
            Part("data/test_scenes/ground_truth_bboxes.txt", "ground_truth_bboxes.txt"),
        ),
    ),
    "cbcl": PublicSet(
        makers="CBCL face database 1: MIT Center for Biological and Computational Learning",
        terms=_RESEARCH,
        repository="AbhijnanVegi/viola-jones",
        commit="dc367916fa4c5dc099c9fe6e99543a5d33bb5670",
        parts=(
            Part("train/face", "train/face", 2429, (".pgm",)),
            Part("train/non-face", "train/non-face", 4548, (".pgm",)),
            Part("test/face", "test/face", 472, (".pgm",)),
            Part("test/non-face", "test/non-face", 23573, (".pgm",)),
        ),
    ),
    "scenes15": PublicSet(
        makers="15 scenes: Lazebnik, Schmid and Ponce 2006; Fei-Fei and Perona 2005; "
        "Oliva and Torralba 2001",
        terms=_RESEARCH,
        repository="lionelmessi6410/Scene-Recognition-with-Bag-of-Words",
        commit="1bbc11cd060f792b54b86baa8a5f7483133b9f2c",
        parts=(
            Part("data/train", "train", 1500, (".jpg",), depth=2),
            Part("data/test", "test", 2985, (".jpg",), depth=2),
        ),
    ),
}
