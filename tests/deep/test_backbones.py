"""Fetching a backbone, with real weights."""

import re
import shutil

import pytest
import torch

from hoglab.deep.backbones import Backbone
from hoglab.errors import InputError

NAME = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


@pytest.fixture(scope="module")
def fetched():
    return Backbone.find(NAME)


def test_the_hub_gives_a_revision_and_a_licence(fetched):
    name, revision, licence = fetched.origin
    assert (name, licence) == (NAME, "apache-2.0")
    assert re.fullmatch("[0-9a-f]{40}", revision)
    assert Backbone.find(f"{NAME.removeprefix('timm/')}@{revision}") == fetched


def test_a_saved_copy_has_the_same_origin_and_weights(fetched, tmp_path):
    fetched.save(tmp_path)
    copy = Backbone.find(tmp_path)
    assert copy.origin == fetched.origin
    assert all(map(torch.equal, copy.build().parameters(), fetched.build().parameters()))


def test_a_users_folder_is_known_by_its_digest_and_must_hold_safetensors(fetched, tmp_path):
    folder = shutil.copytree(fetched.folder, tmp_path / "my backbone")
    name, revision, licence = Backbone.find(folder).origin
    assert (name, revision[:7], licence) == ("my backbone", "sha256:", "apache-2.0")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="my backbone"):
        Backbone.find(folder).build()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"no model\.safetensors"):
        Backbone.find(folder)


def test_offline_the_error_says_what_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=rf"model\.safetensors.*folder named {NAME}"):
        Backbone.find(NAME)
