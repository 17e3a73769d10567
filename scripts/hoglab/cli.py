"""The `hoglab` command. Each subcommand imports what it needs, so that all start quickly."""

import csv
import sys
from pathlib import Path
from typing import Any

import click

import hoglab
from hoglab.errors import InputError
from hoglab.terminal.launch import WORKFLOW, launch


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:  # As in `hoglab detect ... | head`, which click ends quietly.
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hoglab")
def main() -> None:
    """Train, compare and use classical vision models."""


inputs_argument = click.argument("inputs", nargs=-1, required=True, type=Path, metavar="INPUT...")
threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="By default, all cores."
)


@main.command()
@click.argument("model")
@inputs_argument
@click.option("--out", type=Path, metavar="DIR", help="Save annotated images and videos here.")
@click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="The least score to report. By default the model's own; -inf gives every candidate.",
)
@click.option(
    "--min-size",
    type=click.FloatRange(min=1),
    metavar="PX",
    help="The least object height. By default the model's own.",
)
@click.option(
    "--confirm",
    type=click.IntRange(min=1),
    metavar="N",
    help="Report an object once it is seen in N frames in a row (try 3), with a track number.",
)
@click.option(
    "--feet",
    type=(float, float),
    metavar="TOP BOTTOM",
    help="Keep boxes that end between these shares of the frame's height (try 0.5 1).",
)
@click.option(
    "--format",
    "listing_format",
    type=click.Choice(["csv", "coco", "mot"], case_sensitive=False),
    default="csv",
    help="CSV (the default), COCO results or MOTChallenge text.",
)
@threads_option
def detect(
    model: str,
    inputs: tuple[Path, ...],
    out: Path | None,
    threshold: float | None,
    min_size: float | None,
    confirm: int | None,
    feet: tuple[float, float] | None,
    listing_format: str,
    threads: int | None,
) -> None:
    """Find objects in images, folders and videos.

    MODEL is a detect study's model.npz, or `pedestrian` or `face`. Standard output gets the rows
    image,frame,x,y,width,height,score.
    """
    from hoglab.data.clips import find_clips
    from hoglab.detection.tracking import check_band
    from hoglab.inference.detecting import detect_in_clips
    from hoglab.inference.listings import LISTINGS
    from hoglab.inference.pictures import plan_copies

    feet = check_band(feet) if feet else None
    clips = find_clips(inputs)
    if listing_format != "csv" and len(clips) > 1:
        raise InputError(f"--format {listing_format} holds one video or folder. Give just one.")
    destination = plan_copies(inputs, clips, out) if out else None
    detector = _load(model, "detect", threads)
    tally = detect_in_clips(
        clips,
        lambda image, frame: detector.detect(image, threshold, min_size),
        LISTINGS[listing_format](sys.stdout, bool(confirm)),
        destination,
        confirm,
        feet,
    )
    click.echo(f"Frames: {tally.frames:,}. Detections: {tally.detections:,}.", err=True)


@main.command()
@click.argument("model")
@inputs_argument
@threads_option
def classify(model: str, inputs: tuple[Path, ...], threads: int | None) -> None:
    """Label images, or all the images in folders.

    MODEL is a classify study's model.npz. Standard output gets the rows image,label,score.
    """
    from hoglab.data.clips import find_files
    from hoglab.data.files import IMAGE_SUFFIXES
    from hoglab.data.tables import as_text
    from hoglab.inference.classifying import classify_files

    paths = find_files(inputs, IMAGE_SUFFIXES, "images")
    classifier = _load(model, "classify", threads)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["image", "label", "score"])
    for path, label, score in classify_files(classifier, paths):
        writer.writerow([as_text(str(path)), as_text(label), f"{score:.6g}"])


@main.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[CONFIG] [OPTION]...")
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow in this folder; without CONFIG, the demo.

    Targets and options after CONFIG go to Snakemake. All cores are used unless they say otherwise.
    --verbose shows Snakemake's own output.
    """
    launch(list(arguments))


@main.command()
@click.argument("path", type=Path, default="config.yaml")
def init(path: Path) -> None:
    """Write a commented config to start from, by default config.yaml."""
    if path.exists():
        raise InputError(f"{path} exists already. Give another name: hoglab init other.yaml")
    path.write_bytes((WORKFLOW / "config.yaml").read_bytes())
    click.echo(f"Wrote {path}. Edit its studies, then: hoglab run {path}", err=True)


def _load(model: str, command: str, threads: int | None) -> Any:
    """The model, checked to suit the command, with the threads set for using it."""
    from hoglab.parallel import set_threads, single_threaded_blas, thread_count

    loaded = hoglab.load(model)
    methods = {"detect": "detect", "classify": "predict_with_scores"}
    if not hasattr(loaded, methods[command]):
        raise InputError(f"{model} cannot {command}. Give the model.npz of a {command} study.")
    set_threads(threads or thread_count())
    click.get_current_context().with_resource(single_threaded_blas())
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    return loaded
