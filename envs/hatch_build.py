"""Puts the workflow inside the wheel's package, where `hoglab run` finds it.

A plain `force-include` of scripts/ would take the library, which lies in there, a second time.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = ("Snakefile", "config.yaml", "envs/*.yaml", "profiles", "rules", "scripts/*.py")


class PackageWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # It runs the checkout's own files.
            return
        for pattern in WORKFLOW:
            for path in Path(self.root).glob(pattern):
                inside = path.relative_to(self.root).as_posix()
                build_data["force_include"][str(path)] = f"hoglab/workflow/{inside}"
