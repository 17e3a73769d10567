"""A short config for a data set, to run as it is and then to edit."""

import re
import shlex
from pathlib import Path

import yaml

from hoglab.datasets.layouts import Layout, find_layout
from hoglab.deep.extra import has_extra

_SUGGESTIONS = {
    "detect": """\
    # class: [cat, dog]                   # Find only these. By default all classes are found.
    # upright: false                      # For objects that lie any way up, such as cells.
    # apply: [new-photos, clip.mp4]       # Run the best model on these too.
""",
    "classify": """\
    # classifiers: {svm: {}, knn: {}}     # Compare these, in place of the default one.
    # apply: [new-photos]                 # Label these with the best model too.
""",
}
_WITH_EXTRA = {
    "detect": "    scorers: {channels: {}, network: {}}  # The one that validates best is kept.",
    "classify": "    features: {classical: {}, pretrained: {}}  # What validates best is kept.",
}
_WITHOUT_EXTRA = {
    "detect": '    # scorers: {channels: {}, network: {}}  # Needs: pip install ".[deep]"',
    "classify": '    # features: {classical: {}, pretrained: {}}  # Needs: pip install ".[deep]"',
}


def starter_config(dataset: Path, path: Path) -> tuple[str, Layout]:
    """The text for the config at `path`, and the layout that it is for."""
    layout = find_layout(dataset)
    folder = (dataset if dataset.is_dir() else dataset.parent).resolve()
    name = re.sub(r"[\W_]+", "-", folder.name.lower())[:40].strip("-") or "study"
    name = f"{name}-study" if name == "demo-data" else name
    # Paths start where hoglab is run, so a config that is saved elsewhere needs the whole path.
    is_here = path.resolve().parent == Path.cwd().resolve()
    written = dataset if is_here and str(dataset)[0] != "~" else dataset.resolve()
    lines = [
        f"# Run it: hoglab run {shlex.quote(str(path))}".replace("\n", " "),
        "# Every key is explained in docs/config.md.",
    ]
    if Path.cwd().resolve().is_relative_to(folder):
        results = _scalar(str(folder.with_name(f"{folder.name}-results")))
        lines += ["pathvars:", f"  results: {results}  # They must lie outside the data set."]
    lines += [
        "studies:",
        f"  - name: {_scalar(name)}",
        f"    task: {layout.task}",
        f"    dataset: {_scalar(written.as_posix())}",
    ]
    lines.append((_WITH_EXTRA if has_extra() else _WITHOUT_EXTRA)[layout.task])
    return "\n".join([*lines, _SUGGESTIONS[layout.task]]), layout


def describe(layout: Layout) -> list[str]:
    """What was found, in sentences."""
    names = ", ".join(source.name for source in layout.sources())
    sets = f"the sets {names}" if len(layout.sources()) > 1 else "one set, which will be split"
    return [f"Found data for a {layout.task} study ({layout.description}): {sets}.", *layout.notes]


def _scalar(text: str) -> str:
    """Quoted where YAML would take it for anything but this text."""
    return yaml.safe_dump([text], default_flow_style=True, allow_unicode=True, width=10**6)[1:-2]
