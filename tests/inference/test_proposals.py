"""examples/delft-lab.yaml on generated files in the lab's layouts, for want of originals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from hoglab.data.images import write_image
from hoglab.data.proposals import read_proposals
from hoglab.datasets.vector_sources import read_vector_source
from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config
from matlab_files import save_mat

EXAMPLE = Path(__file__).parents[2] / "examples" / "delft-lab.yaml"
ROWS = {"train": 45, "test": 15}
SIGNS = {"ped": 1, "garb": -1}
TEMPLATE = np.random.default_rng(0).choice([-1.0, 1.0], (4, 2, 3))
"""A pedestrian's cells. Read in another order, it would look like background."""
CELL, OFFSETS, FRAMES = 12, (0, 6), 4


def save_features(path, suffix, pattern, with_labels, version, level=0, rows=ROWS):
    rng, variables = np.random.default_rng(len(pattern)), {}
    for split, count in rows.items():
        for name, sign in SIGNS.items():
            matrix = level + (sign > 0) * pattern + rng.normal(0, 0.3, (count, len(pattern)))
            labelled = np.column_stack([np.full(count, sign), matrix])
            variables[f"{name}_{split}_{suffix}"] = labelled if with_labels else matrix
    save_mat(path, variables, version)


def save_sequence(folder, version):
    """The pedestrian is in the second offset's map, and moves one cell right in each frame."""
    folder.mkdir(exist_ok=True)
    cells = np.array([[x + 1, y + 1, x + 2, y + 4] for x in range(7) for y in range(3)], float).T
    pixels = [(cells - [[1], [1], [0], [0]]) * CELL + [[1], [1], [0], [0]] + o for o in OFFSETS]
    frames = []
    for index in range(FRAMES):
        maps = list(np.random.default_rng(index).normal(0, 0.1, (2, 6, 8, 3)))
        maps[1][1:5, index : index + 2] += TEMPLATE
        frames.append({"img_name": f"01m_3{index}s.pgm", "Hogs": maps})
        write_image(folder / frames[-1]["img_name"], np.zeros((80, 104), np.uint8))
    sequence = {"T": FRAMES, "frames": tuple(frames), "img_rects": pixels, "hog_rects": [cells] * 2}
    return save_mat(folder / "setup_c12_o9.mat", {"sequence": sequence}, version)


def save_lab(root, edition, version="5", rows=ROWS):
    lab, old = root / "delft-lab", edition == "2011"
    lab.mkdir()
    pixels = ("data_intensity_25x50.mat", "int_25x50") if old else ("data_int.mat", "int")
    save_features(lab / pixels[0], pixels[1], np.arange(1250) % 50, old, version, 100, rows)
    save_features(lab / "data_hog.mat", "hog", np.full(1152, 0.1), old, version, rows=rows)
    save_features(lab / "data_lrf.mat", "lrf", np.full(320, 0.1), old, version, rows=rows)
    if not old:
        labels = {
            f"{name}_{split}_labels": np.full((count, 1), sign)
            for name, sign in SIGNS.items()
            for split, count in rows.items()
        }
        save_mat(lab / "data_labels.mat", labels)
        save_features(lab / "new_data_hog.mat", "hog", TEMPLATE.ravel("F"), old, version, rows=rows)
        save_sequence(lab / "test_sequence", version)


@pytest.mark.parametrize(
    ("edition", "version", "studies"), [("2011", "5", 1), ("later", "5", 2), ("later", "7.3", 2)]
)
def test_the_example_reads_either_edition(tmp_path, edition, version, studies):
    save_lab(tmp_path, edition, version)
    config, _ = load_config(yaml.safe_load(EXAMPLE.read_text()) | {"data_dir": str(tmp_path)})
    assert len(config.studies) == studies
    _, matrices, images = read_vector_source(config.studies[0].train.model_dump())
    assert [matrix.shape for matrix in matrices.values()] == [(90, 1250), (90, 1152), (90, 320)]
    assert np.allclose(images[-1], 100 + np.arange(50)[:, None], atol=2)


def test_the_example_without_its_files_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"data_hog\.mat does not exist"):
        load_config(yaml.safe_load(EXAMPLE.read_text()) | {"data_dir": str(tmp_path)})


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_proposals_are_cut_as_matlab_would(tmp_path, version):
    path = save_sequence(tmp_path, version)
    frame = read_proposals(path, "sequence", TEMPLATE.size)[2]
    best = (frame.vectors() @ TEMPLATE.ravel("F")).argmax()
    assert np.allclose(frame.vectors()[best], TEMPLATE.ravel("F"), atol=0.4)
    assert (frame.name, frame.boxes[best].tolist()) == ("01m_32s.pgm", [30, 18, 24, 48])
    with pytest.raises(InputError, match="have 24 values, but the training vectors have 1,152"):
        read_proposals(path, "sequence", 1152)


def test_the_workflow_finds_the_pedestrian_among_the_proposals(tmp_path, run_workflow):
    save_lab(tmp_path, "later")
    study = yaml.safe_load(EXAMPLE.read_text())["studies"][1]
    study["classifiers"] = {"svm": {"C": 2}}
    run_workflow(tmp_path, [study])
    results = tmp_path / "results" / "delft-video"
    found = pd.read_csv(results / "tables" / "proposals.csv")
    expected = [[frame, 6 + CELL * frame, 18, 24, 48] for frame in range(FRAMES)]
    assert found[["frame", "x", "y", "width", "height"]].to_numpy().tolist() == expected
    assert len(list(results.glob("frames/proposals/*.jpg"))) == FRAMES
    assert 'src="frames/proposals/video.mp4"' in (results / "report.html").read_text()
