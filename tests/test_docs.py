"""The manual's links lead somewhere, and its Python runs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from hoglab.data.images import read_image, write_image
from small_studies import write_stripes

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("scripts/**/*.md")])


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_migration_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_stripes(tmp_path, count=4, side=64)
    for name, file in enumerate(["across/0", "across/2", "down/0", "down/2"]):
        Path(f"{file}.png").rename(f"{name}.png")
    write_image("street.jpg", read_image("0.png"))
    for block in python_blocks("docs/migrating.md"):
        exec(block, {})
    assert capsys.readouterr().out == "['across' 'across' 'down' 'down']\n"


def test_the_example_feature_works_in_a_users_script(tmp_path):
    use = """
import hoglab.model_file
images = [np.uint8([[0, 10, 20, 255]])]
hoglab.model_file.save(GreyHistogram(bins=2).fit(images), "model.npz")
print(hoglab.load("model.npz").transform(images).tolist())
"""
    (tmp_path / "script.py").write_text(python_blocks("docs/architecture.md")[0] + use)
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert printed == "[[0.75, 0.25]]\n"
