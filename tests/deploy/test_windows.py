"""What can be checked of Windows without it."""

import ast
import ntpath
from pathlib import Path, PureWindowsPath

from hoglab.data import files
from hoglab.workflow.config import paths
from hoglab.workflow.config.paths import Places
from hoglab.workflow.jobs import Sources

ROOT = Path(__file__).parents[2]


class EmptyWindowsFolder(PureWindowsPath):
    def glob(self, pattern):
        return []

    def expanduser(self):
        return self


def test_no_backslash_reaches_the_graph_of_jobs(monkeypatch):
    monkeypatch.setattr(paths, "Path", EmptyWindowsFolder)
    monkeypatch.setattr(paths, "existing", lambda path: path)
    monkeypatch.setattr(Places, "_check_apart", lambda *_: None)
    places = Places(EmptyWindowsFolder(r"D:\data"), EmptyWindowsFolder(r"my\results"), True)
    assert places.resolve(r"old\model.npz") == "D:/data/old/model.npz"
    made = [places.resolve("demo:faces/train"), places.resolve(r"bccd\JPEGImages")]
    assert made == ["my/results/demo-data/faces/train", "D:/data/bccd/JPEGImages"]
    assert Sources(places, made).inputs() == ["D:/data/bccd/.downloaded", "my/results/demo-data"]


def test_data_may_be_on_another_drive(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(files.os.path, "relpath", lambda path, _: ntpath.relpath(path, r"C:\study"))
        windows.setattr(files.os, "sep", "\\")
        found = files.from_here(r"C:\study\photos\a"), files.from_here(r"D:\photos")
    assert found == ("photos/a", "D:/photos")


def test_no_text_depends_on_the_computers_encoding():
    """JSON as hoglab writes it is ASCII, which every encoding reads alike."""
    faults = []
    for file in (ROOT / "scripts").rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        lines = text.splitlines()
        for call in ast.walk(ast.parse(text)):
            if isinstance(call, ast.Call) and _opens_text(call):
                written = " ".join(lines[call.lineno - 1 : call.end_lineno])
                if not any(sign in written for sign in ("utf-8", "encoding=", "json.")):
                    faults.append(f"{file.name}:{call.lineno}")
    assert not faults


def _opens_text(call):
    method = getattr(call.func, "attr", None)
    if method == "open" and call.args:
        return getattr(call.args[0], "value", None) in ("r", "w", "a")
    return method in ("read_text", "write_text")
