import io
import os
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from hoglab.data.formats.image_files import read_pixels, size_and_orientation
from hoglab.data.images import read_image
from hoglab.errors import InputError

CASES = Path(__file__).parent / "cases"
BANDS = np.random.default_rng(0).integers(0, 128, (12, 20, 5), np.uint8)
RGB = BANDS[:, :, :3].copy()


def test_a_turned_uncompressed_tiff():
    path = CASES / "tiff-turned/grey.tif"
    assert read_image(path).shape == (40, 24)
    assert np.array_equal(read_image(path), np.rot90(tifffile.imread(path), -1))


def test_a_float_colour_tiff():
    path = CASES / "tiff-many-bands/float-rgb.tif"
    assert np.array_equal(read_pixels(path), tifffile.imread(path))
    assert np.allclose(read_image(path), 255 * tifffile.imread(path), atol=3)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("bands", "photometric", "planes"),
    [
        (1, "minisblack", None),
        (3, "rgb", "contig"),
        (3, "rgb", "separate"),
        (3, "minisblack", "contig"),
        (3, "minisblack", "separate"),
    ],
)
def test_tiffs_keep_their_values(tmp_path, dtype, bands, photometric, planes):
    pixels = BANDS[:, :, :bands].squeeze().astype(dtype)
    stored = np.moveaxis(pixels, 2, 0) if planes == "separate" else pixels
    turned = [(0x0112, "H", 1, 6, True)]
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, stored, photometric=photometric, planarconfig=planes, extratags=turned)
    assert np.array_equal(read_pixels(path), np.rot90(pixels, -1))
    assert size_and_orientation(path) == ((12, 20), 6)


@pytest.mark.parametrize("name", ["lzw.tif", "a.png"])
def test_colour_keeps_all_16_bits(tmp_path, name):
    cv2.imwrite(tmp_path / name, RGB[:, :, ::-1].astype(np.uint16) + 1000)
    assert np.array_equal(read_pixels(tmp_path / name), RGB.astype(int) + 1000)


@pytest.mark.parametrize("bands", [2, 4, 5])
def test_bands_that_are_not_colours_are_named(tmp_path, bands):
    planes = np.moveaxis(BANDS[:, :, :bands], 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="minisblack", planarconfig="separate")
    with pytest.raises(InputError, match=rf"a\.tif has {bands} bands"):
        read_image(tmp_path / "a.tif")
    with pytest.raises(InputError, match="has 5 bands"):
        read_image(CASES / "tiff-many-bands/five-bands.tif")


@pytest.mark.parametrize("kept", [6, 30, 2000])
def test_a_truncated_tiff_is_an_error(tmp_path, kept):
    path = tmp_path / "cut.tif"
    path.write_bytes((CASES / "tiff-many-bands/float-rgb.tif").read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.tif"):
        read_image(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
@pytest.mark.parametrize("block", [b"camera notes", b"II*\0\x08\0\0\0\x09\0\x12\x01", b"MM\0*\0"])
def test_a_malformed_exif_block_does_no_harm(tmp_path, suffix, block):
    Image.fromarray(RGB).save(tmp_path / f"clean{suffix}")
    Image.fromarray(RGB).save(tmp_path / f"odd{suffix}", exif=b"Exif\0\0" + block)
    clean, odd = (read_image(tmp_path / f"{name}{suffix}") for name in ("clean", "odd"))
    assert np.array_equal(odd, clean)


def test_a_camera_s_notes_in_place_of_exif():
    odd, empty = (read_image(CASES / "bad-exif" / name) for name in ("odd.jpg", "empty.jpg"))
    assert np.array_equal(odd, empty)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "TIFF"])
def test_an_image_from_a_pipe(tmp_path, format_name):
    Image.fromarray(RGB).save(content := io.BytesIO(), format_name)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content.getvalue()], daemon=True).start()
    assert np.array_equal(read_image(pipe), np.array(Image.open(content)))
