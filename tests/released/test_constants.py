"""Tuning a constant in the code changes no saved model's answers.

A constant that decides answers is declared on its component with `constant`, and so is saved.
One annotated `Final` is exempt: it defines the method, as SIFT's 128 values do, and the pinned
answers hold it still.
"""

import subprocess
import sys
from dataclasses import MISSING, fields
from functools import partial

import numpy as np
import pytest

import hoglab
from hoglab.component import FAMILIES
from hoglab.features.colour import ColourFisherVector
from hoglab.model_file import save
from released.questions import FOLDER, PINNED, SHIPPED, components_in, path_of
from released.test_answers import assert_answers_as_released


def tuned(value):
    """A number, or a tuple or array of numbers, made larger; None for anything else."""
    if isinstance(value, tuple):
        items = [tuned(item) for item in value]
        return None if any(item is None for item in items) else tuple(items)
    if isinstance(value, int | float | np.number | np.ndarray) and not isinstance(value, bool):
        return 2 * value + 1
    return None


def tunable(model):
    """Each holder and name of a default of the model's classes, or of a module's constant."""
    for component in components_in(model):
        for each in fields(component):
            if each.default is not MISSING:
                yield type(component), each.name
    for name, module in list(sys.modules.items()):
        if name.startswith(tuple(FAMILIES.values())):
            yield from ((module, each) for each in vars(module) if each.isupper())


def final_names():
    modules = [module for name, module in sys.modules.items() if name.startswith("hoglab.")]
    return {
        (name, id(vars(module)[name]))  # Also where another module has imported it.
        for module in modules
        for name, annotation in vars(module).get("__annotations__", {}).items()
        if "Final" in str(annotation)
    }


@pytest.mark.parametrize("name", [*PINNED, *SHIPPED])
def test_tuning_the_code_changes_no_answer(name, sift_folder, monkeypatch):
    check = partial(assert_answers_as_released, name, sift_folder=sift_folder)
    assert_untouched_by_tuning(path_of(name), check, monkeypatch)


def test_tuning_the_code_changes_no_vector_of_a_feature_that_is_newer(tmp_path, monkeypatch):
    images = np.load(FOLDER / "inputs.npz")["photos"]
    feature = ColourFisherVector(gaussians=3, foreground=True, adaptive=True).fit(images)
    save(feature, tmp_path / "model.npz")
    vectors = feature.transform(images)

    def check(model):
        np.testing.assert_array_equal(model.transform(images), vectors)

    assert_untouched_by_tuning(tmp_path / "model.npz", check, monkeypatch)


def assert_untouched_by_tuning(path, check, monkeypatch):
    model = hoglab.load(path)
    check(model)  # Kernels compile before any change.
    final, changes = final_names(), {}
    for holder, constant in tunable(model):
        value = getattr(holder, constant)
        if (constant, id(value)) not in final and tuned(value) is not None:
            changes[holder, constant] = tuned(value)

    def changes_answers(chosen):
        with monkeypatch.context() as patch:
            for holder, constant in chosen:
                patch.setattr(holder, constant, changes[holder, constant])
            try:
                check(hoglab.load(path))
            except Exception:
                return True
        return False

    if changes_answers(changes):
        culprits = [key for key in changes if changes_answers([key])]
        pytest.fail(f"not saved: {[f'{holder.__name__}.{each}' for holder, each in culprits]}")


def test_loading_imports_neither_the_data_set_layer_nor_slow_libraries():
    program = "import hoglab, sys; [*map(hoglab.load, sys.argv[1:])]; print(*sys.modules)"
    paths = [path_of(name) for name in (*PINNED, *SHIPPED)]
    modules = subprocess.check_output([sys.executable, "-c", program, *paths], text=True).split()
    unwanted = {"hoglab.datasets", "sklearn", "scipy", "pandas", "matplotlib", "pydantic", "numba"}
    assert not unwanted & set(modules)
