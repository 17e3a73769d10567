"""A study's `apply` list, through real Snakemake runs with the shipped face model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from skimage.data import astronaut

from hoglab import cli
from hoglab.data.video import read_frames
from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config
from video_files import save_video

FRAMES = [np.roll(astronaut()[:255, 100:351], 2 * step, axis=1) for step in range(6)]


def study(*entries):
    return [{"name": "faces", "task": "detect", "model": "face", "apply": list(entries)}]


def test_only_an_optional_entry_may_be_missing(tmp_path, caplog):
    absent = {"path": str(tmp_path / "absent"), "name": "extra"}
    config, _ = load_config({"studies": study(absent | {"optional": True}, str(tmp_path))})
    assert [entry.path for entry in config.studies[0].apply] == [str(tmp_path)]
    assert "The optional extra is left out" in caplog.text
    with pytest.raises(InputError, match=r"apply\[0\]\.path: .*absent does not exist"):
        load_config({"studies": study(absent)})


def test_results_follow_the_inputs_and_equal_the_commands(tmp_path, run_workflow, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = Path("results/faces")
    clip = save_video(Path("l'été 1.mp4"), FRAMES)
    run_workflow(tmp_path, study(str(clip), {"path": str(clip), "name": "kept", "confirm": True}))
    printed = CliRunner().invoke(cli.main, ["detect", "face", str(clip)]).stdout
    assert (results / "tables/apply-l-été-1.csv").read_text() == printed
    tracked = pd.read_csv(results / "tables/apply-kept.csv")
    assert tracked.query("track == 1").frame.tolist() == [2, 3, 4, 5]
    assert len(list(results.glob("frames/**/*.jpg"))) == 12
    assert (results / "report.html").read_text().count("<video") == 2

    save_video(clip, FRAMES[:2])
    run_workflow(tmp_path, study(str(clip)))
    assert len(list(results.glob("frames/**/*.jpg"))) == 2
    (video,) = results.glob("frames/**/*.mp4")
    assert len(list(read_frames(video))) == 2
    assert not list(results.rglob("*kept.csv"))
    assert (results / "report.html").read_text().count("<video") == 1
