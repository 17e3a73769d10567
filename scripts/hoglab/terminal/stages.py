"""The stages that a run's jobs are shown under."""

import re
from pathlib import PurePath

STAGES = {
    "Download": ("download", "fetch"),
    "Data": ("generate", "load", "audit", "check", "adopt"),
    "Features": ("fit_vocabulary", "fit_feature", "extract"),
    "PCA": ("fit_pca",),
    "Training": ("cut", "fit", "mine", "train", "fine_tune", "assemble", "fuse"),
    "Sweeps": ("sweep", "tune"),
    "Evaluation": (),
    "Applying": ("apply", "score_proposals"),
    "Report": ("draw", "write", "export"),
}
"""In order, with how their rules' names begin. Any other rule evaluates."""


def rule_of(log: str | PurePath) -> str:
    """A job's log is named after its rule."""
    return re.split(r"\W", PurePath(log).as_posix().rpartition("logs/")[2])[0]


def stage_of(log: str) -> str:
    rule = rule_of(log)
    return next((stage for stage, verbs in STAGES.items() if rule.startswith(verbs)), "Evaluation")
