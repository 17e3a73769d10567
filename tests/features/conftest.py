from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def vlfeat(monkeypatch):
    """The benchmarks' binding to VLFeat."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    binding = import_module("vlfeat")
    if not binding.is_installed():
        pytest.skip("VLFeat is absent; Debian has it as libvlfeat-dev")
    return binding
