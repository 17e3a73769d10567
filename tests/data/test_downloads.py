"""Every request here goes to a server on loopback, which serves generated files."""

import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from hoglab.data import downloads
from hoglab.data.downloads import download_set
from hoglab.data.files import list_files
from hoglab.data.public_sets import PUBLIC_SETS
from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config

INRIA = PUBLIC_SETS["inria"]
SMALL = replace(INRIA, parts=tuple(replace(part, count=2) for part in INRIA.parts))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (body := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        if self.server.sends_length:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        cut = len(self.server.requests) <= self.server.cuts
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def mirror(monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests, server.cuts, server.sends_length = {}, [], 0, True
    monkeypatch.setenv("HOGLAB_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRIES", 1)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def repository_files(public_set):
    files = dict.fromkeys(public_set.single_files, b"data")
    for part in () if files else public_set.parts:
        folder = f"{part.source}/{'Coast/' * (part.depth - 1)}"
        names = [f"{folder}{n}{suffix}" for suffix in part.suffixes[:1] for n in range(part.count)]
        files |= dict.fromkeys(names or [part.source], b"data")
    return files


def publish(mirror, public_set, files, links=()):
    root, commit = f"/{public_set.repository}", public_set.commit
    if public_set.single_files:
        mirror.files |= {f"{root}/raw/{commit}/{name}": body for name, body in files.items()}
        return
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, body in (files | dict.fromkeys(links, b"")).items():
            member = tarfile.TarInfo(f"repository-{commit}/{name}")
            member.size = len(body)
            if name in links:
                member.type, member.linkname = tarfile.SYMTYPE, "../../../elsewhere"
            archive.addfile(member, io.BytesIO(body))
    mirror.files[f"{root}/archive/{commit}.tar.gz"] = packed.getvalue()


@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_only_the_data_arrives_in_the_expected_layout(mirror, tmp_path, capsys, name):
    public_set = PUBLIC_SETS[name]
    if not public_set.single_files:
        parts = tuple(replace(part, count=min(part.count, 3)) for part in public_set.parts)
        public_set = replace(public_set, parts=parts)
    first = public_set.parts[0].source
    others = dict.fromkeys(["setup.py", f"{first}/run.m", f"{first}/._0.jpg"], b"other")
    publish(mirror, public_set, repository_files(public_set) | others, [f"{first}/link.jpg"])
    download_set(public_set, tmp_path / name)
    files = [path for path in tmp_path.rglob("*") if not path.is_dir()]
    assert len(files) == sum(part.count for part in public_set.parts) + len(["SOURCE.txt"])
    assert all((tmp_path / name / part.target).exists() for part in public_set.parts)
    assert public_set.terms in capsys.readouterr().err
    assert public_set.makers in (tmp_path / name / "SOURCE.txt").read_text()


@pytest.mark.parametrize("name", PUBLIC_SETS)
def test_counts_are_those_of_the_real_sets(shared_data, name):
    for part in PUBLIC_SETS[name].parts:
        path = shared_data / name / part.target
        count = len(list_files(path, part.suffixes)) if part.suffixes else int(path.is_file())
        # A copy of the scenes may hold only the 100 test files of each class that are used.
        assert count == part.count or (name, count) == ("scenes15", 1500)


def test_a_cut_connection_is_tried_again(mirror, tmp_path):
    publish(mirror, SMALL, repository_files(SMALL))
    mirror.cuts = 1
    download_set(SMALL, tmp_path / "inria")
    assert len(mirror.requests) == 2
    assert (tmp_path / "inria/test/annotations/1.xml").read_bytes() == b"data"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "Connection broken"),
        ("absent", "404"),
        ("count", "has 1 files for .*, not 2"),
        ("escape", "points outside the folder"),
        ("MAX_DOWNLOAD_BYTES", "over the limit"),
        ("MAX_UNPACKED_BYTES", "unpacks to more than the limit"),
    ],
)
def test_a_failure_leaves_nothing_and_says_what_to_put_where(
    mirror, tmp_path, monkeypatch, fault, message
):
    monkeypatch.setattr(downloads, "RETRIES", 0)
    files = repository_files(SMALL)
    if fault == "count":
        files.popitem()
    if fault == "escape":
        files[f"{SMALL.parts[0].source}/../../../../../../escaped.jpg"] = b"data"
    if fault != "absent":
        publish(mirror, SMALL, files)
    if fault.startswith("MAX"):
        monkeypatch.setattr(downloads, fault, 100)
    mirror.cuts, mirror.sends_length = fault == "cut", fault == "cut"
    with pytest.raises(InputError, match=message) as raised:
        download_set(SMALL, tmp_path / "data" / "inria")
    assert f"TEST/ANOTATION -> {tmp_path}/data/inria/test/annotations" in str(raised.value)
    assert list(tmp_path.rglob("*")) == [tmp_path / "data"]


def test_the_workflow_downloads_once_and_then_watches_the_folder(mirror, tmp_path, run_workflow):
    rng, files = np.random.default_rng(0), repository_files(PUBLIC_SETS["tud-campus"])
    for name in (name for name in files if name.endswith(".jpg")):
        Image.fromarray(rng.integers(0, 256, (120, 160), np.uint8)).save(
            body := io.BytesIO(), "JPEG"
        )
        files[name] = body.getvalue()
    rows = "".join(f"{frame},1,10,10,16,40,1,-1,-1,-1\n" for frame in range(1, 72))
    files["data/sequences/TUD-Campus/gt/gt.txt"] = rows.encode()
    publish(mirror, PUBLIC_SETS["tud-campus"], files)
    train = {"images": "tud-campus/img1", "boxes": "tud-campus/gt/gt.txt"}
    studies = [{"name": "walkers", "task": "detect", "train": train}]

    assert "does not exist" in run_workflow(tmp_path, studies, "data", check=False).stdout
    assert not mirror.requests, "a user's own folder may have a public set's name"

    def run(**options):
        return run_workflow(tmp_path, studies, "data", "--config", "download=true", **options)

    assert "CC BY-NC-SA" in run().stdout
    assert len(mirror.requests) == 73
    assert "Nothing to be done" in run().stdout
    (tmp_path / "tud-campus/img1/000007.jpg").write_bytes(b"damaged")
    assert "000007.jpg is damaged" in run(check=False).stdout
    assert len(mirror.requests) == 73


@pytest.mark.parametrize("name", ["bccd", "aquarium"])
def test_a_data_set_gives_the_same_study_before_and_after_its_download(mirror, tmp_path, name):
    public_set = PUBLIC_SETS[name]
    files = dict.fromkeys(repository_files(public_set), b"<annotation></annotation>")
    for index, split in enumerate(["train", "val", "test", "trainval"]):
        if files.pop(f"BCCD/ImageSets/Main/{index}.txt", None):
            files[f"BCCD/ImageSets/Main/{split}.txt"] = b"0"
    paths = "train: /x/train/images\nval: /x/valid/images\ntest: /x/test/images\nnames: [fish]"
    publish(mirror, public_set, files | {"aquarium_pretrain/data.yaml": paths.encode()})
    studies = [{"name": "s", "task": "detect", "dataset": name}]
    given = {"data_dir": str(tmp_path), "download": True, "studies": studies}

    before, places = load_config(given)
    assert set(before.studies[0].paths()) <= set(places.made_by_rules)
    download_set(public_set, tmp_path / name)
    after, _ = load_config(given | {"download": False})
    assert after.studies[0].paths() == before.studies[0].paths()
