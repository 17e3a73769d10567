"""The stages that a run's jobs are shown under."""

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


def stage_of(log: str) -> str:
    """Of the job with this log, which is named after its rule."""
    rule = PurePath(log).as_posix().rpartition("logs/")[2]
    return next((stage for stage, verbs in STAGES.items() if rule.startswith(verbs)), "Evaluation")
