"""The workflow as a `module` in someone else's Snakefile."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SNAKEFILE = """
rule theirs:
    input: "{results}/sides/work/samples/train"
    output: touch("done")

module vision:
    snakefile: {snakefile!r}
    config: {config!r}
    {placement}

use rule * from vision as vision_*
"""


@pytest.fixture
def snakemake(folder, run):
    def snakemake(studies, placement, results, *options):
        config = {"studies": studies}
        (folder / "Snakefile").write_text(
            SNAKEFILE.format(
                snakefile=str(ROOT / "Snakefile"),
                config=config,
                placement=placement,
                results=results,
            )
        )
        return run(sys.executable, "-m", "snakemake", *options, "--cores", "1", cwd=folder)

    return snakemake


@pytest.mark.parametrize(
    ("placement", "results"),
    [
        ("", "results"),
        ('pathvars: results="out/vision"', "out/vision"),
        ('prefix: "vision"', "vision/results"),
    ],
)
def test_every_output_is_planned_in_the_chosen_place(snakemake, study, placement, results):
    walkers = {"images": "demo:walkers/train", "boxes": "demo:walkers/train.csv"}
    detect = {"name": "walkers", "task": "detect", "train": walkers, "scorers": {"hog": {}}}
    summary = snakemake([study, detect], placement, results, "vision_all", "--summary").stdout
    outputs = [line.split("\t")[0] for line in summary.splitlines() if "\t" in line][1:]
    assert {f"{results}/{name}/model.npz" for name in ("sides", "walkers")} <= set(outputs)
    assert all(output.startswith(f"{results}/") for output in outputs)


def test_under_a_prefix_a_job_finds_the_data_that_another_made(snakemake, study, folder):
    study["train"] = {"images": "demo:faces"}
    snakemake([study], 'prefix: "vision"', "vision/results")
    assert (folder / "done").exists(), "their first rule should stay the default target"
    assert not (folder / "results").exists()
