"""The `hoglab` command. Each subcommand imports what it needs, so that all start quickly."""

import gc
import shlex
import signal
import sys
from pathlib import Path
from typing import Any

import click

import hoglab
from hoglab.errors import InputError
from hoglab.own_modules import import_named
from hoglab.terminal.launch import WORKFLOW, launch


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:  # As in `hoglab detect ... | head`, which click ends quietly.
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"{error}. The small install only runs models. "
                "Add the rest from hoglab's folder with: pip install ."
            ) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hoglab")
def main() -> None:
    """Train, compare and use image classifiers and object detectors."""


threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="By default, all cores."
)
import_option = click.option(
    "--import",
    multiple=True,
    expose_value=False,
    callback=lambda context, option, modules: [*map(import_named, modules)],
    metavar="MODULE",
    help="A module of your own that the model needs, by its name or its .py file.",
)


@main.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--out", type=Path, metavar="DIR", help="Save annotated images and videos here.")
@click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="The lowest score to report. By default each class's own; -inf gives every candidate.",
)
@click.option(
    "--min-size",
    type=click.FloatRange(min=1),
    metavar="PX",
    help="The minimum object height. By default each class's own.",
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
    "output_format",
    type=click.Choice(["csv", "coco", "mot"], case_sensitive=False),
    default="csv",
    help="CSV (the default), COCO results or MOTChallenge text.",
)
@click.option(
    "--annotations",
    type=Path,
    metavar="FILE",
    help="For coco and mot: take ids from this file. A COCO file beside the images is found.",
)
@click.option("--counts", type=Path, metavar="FILE", help="Save each image's count of each class.")
@click.option(
    "--live/--no-live",
    default=None,
    help="Whether a stream may drop frames to keep up. By default, if it comes in real time.",
)
@threads_option
@import_option
def detect(
    model: str,
    inputs: tuple[str, ...],
    out: Path | None,
    threshold: float | None,
    min_size: float | None,
    confirm: int | None,
    feet: tuple[float, float] | None,
    output_format: str,
    annotations: Path | None,
    counts: Path | None,
    live: bool | None,
    threads: int | None,
) -> None:
    """Find objects in images, folders and videos, or in a stream.

    MODEL is a detect study's model.npz, or `pedestrian` or `face`. A stream is `-` for standard
    input, a URL, or `camera:0`; Ctrl-C ends it. Standard output gets the rows
    image,frame,x,y,width,height,score,label,probability.
    """
    from hoglab.data.clips import Clip, find_clips
    from hoglab.detection.detections import Detections
    from hoglab.detection.tracking import check_band
    from hoglab.inference.annotating import plan_copies, plan_recording
    from hoglab.inference.detecting import detect_in_clips
    from hoglab.inference.interrupts import finishing_on_ctrl_c
    from hoglab.inference.streams import find_stream
    from hoglab.inference.writers import CountWriter, open_counts

    feet = check_band(feet) if feet else None
    detector = _load(model, "detect", threads)
    context = click.get_current_context()
    clips: list[Clip]
    if stream := find_stream(inputs, live, detector.pixel_range):
        clips, destination = [stream], plan_recording(out) if out else None
        context.call_on_close(lambda: click.echo(f"Dropped frames: {stream.dropped:,}.", err=True))
    else:
        clips = find_clips(inputs, pixel_range=detector.pixel_range)
        destination = plan_copies([*map(Path, inputs)], clips, out) if out else None
    writers = []
    if counts:
        file = context.with_resource(open_counts(counts, detector.classes))
        writers.append(CountWriter(file, detector.classes))
    interrupted = context.with_resource(finishing_on_ctrl_c())
    totals = detect_in_clips(
        clips,
        lambda image, _: Detections.of(
            detector.detect(image, threshold, min_size), detector.classes
        ),
        [_output_writer(output_format, clips, detector, annotations, bool(confirm)), *writers],
        destination,
        confirm,
        feet,
    )
    click.echo(f"Frames: {totals.frames:,}. Detections: {totals.detections:,}.", err=True)
    if interrupted.is_set():
        context.exit(128 + signal.SIGINT)


def _output_writer(
    output_format: str, clips: list[Any], detector: Any, annotations: Path | None, tracks: bool
) -> Any:
    if output_format == "csv":
        from hoglab.inference.writers import CsvWriter

        return CsvWriter(sys.stdout, tracks)
    from hoglab.inference.coco_and_mot import coco_writer, find_coco_annotations, mot_writer

    if len(clips) > 1:
        raise InputError(f"--format {output_format} holds one video or folder. Give just one.")
    if output_format == "mot":
        return mot_writer(sys.stdout, clips[0], annotations)
    annotations = annotations or find_coco_annotations(clips[0])
    origin = f"{annotations}, and only its images are listed" if annotations else "the file names"
    click.echo(f"Image ids come from {origin}.", err=True)
    return coco_writer(sys.stdout, clips[0], detector, annotations)


@main.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, type=Path, metavar="INPUT...")
@click.option(
    "--top",
    type=click.IntRange(1),
    default=1,
    metavar="K",
    help="Give each image's K likeliest labels, a row for each, best first.",
)
@threads_option
@import_option
def classify(model: str, inputs: tuple[Path, ...], top: int, threads: int | None) -> None:
    """Label images, or all the images in folders.

    MODEL is a classify study's model.npz. Standard output gets the rows
    image,label,score,probability. The score is the probability's log-odds.
    """
    from hoglab.data.clips import find_files
    from hoglab.data.files import IMAGE_SUFFIXES
    from hoglab.inference.classifying import classify_files, write_predictions

    paths = find_files(inputs, IMAGE_SUFFIXES, "images")
    classifier = _load(model, "classify", threads)
    write_predictions(classify_files(classifier, paths, top), sys.stdout)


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
@click.option("--dataset", type=Path, metavar="DIR", help="A data set's folder, or its data.yaml.")
def init(path: Path, dataset: Path | None) -> None:
    """Write a commented config to start from, by default config.yaml.

    With --dataset, it is a study of that data set, and runs as it is.
    """
    if path.exists():
        raise InputError(f"{path} exists already. Give another name: hoglab init other.yaml")
    if dataset:
        from hoglab.workflow.starter import describe, starter_config

        text, layout = starter_config(dataset, path)
        click.echo("\n".join(describe(layout)), err=True)
    else:
        text = (WORKFLOW / "config.yaml").read_text(encoding="utf-8")
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
    next_step = "Next" if dataset else "Edit its studies, then"
    click.echo(f"Wrote {path}. {next_step}: hoglab run {shlex.quote(str(path))}", err=True)


@main.command()
@click.argument("model")
@click.argument("out", type=Path, metavar="OUT.onnx")
def export(model: str, out: Path) -> None:
    """Write a `network` detector or a `pretrained` classifier as one ONNX file.

    Its input, `image`, is uint8 RGB of shape (height, width, 3), any size.
    It needs only ONNX Runtime.
    """
    from hoglab.inference.onnx_export import export_model

    export_model(model, out)
    click.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).", err=True)


def _load(model: str, command: str, threads: int | None) -> Any:
    """The model, checked to suit the command, with the threads set for using it."""
    from hoglab.parallel import send_progress_to, set_threads, single_threaded_blas, thread_count

    gc.set_threshold(50_000)  # Importing and compiling make many objects, and little garbage.
    loaded = hoglab.load(model)
    methods = {"detect": "detect", "classify": "decision_function"}
    if not hasattr(loaded, methods[command]):
        raise InputError(f"{model} cannot {command}. Give the model.npz of a {command} study.")
    set_threads(threads or thread_count())
    click.get_current_context().with_resource(single_threaded_blas())
    if sys.stdout.isatty():  # A bar would run into the rows.
        send_progress_to(lambda text: None)
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    return loaded
