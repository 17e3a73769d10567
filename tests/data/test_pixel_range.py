"""Images that are deeper than 8 bits."""

from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import tifffile
from skimage.data import camera

import hoglab
from edited_copies import generated_photo
from hoglab.data.images import as_image, read_image, resize, to_grey
from hoglab.data.inspection import inspect_images
from hoglab.data.pixel_range import PixelRange, extent_of, shared_range
from hoglab.data.video import read_frames
from hoglab.model_file import save

THERMAL = Path(__file__).parent / "cases" / "thermal-16bit"
RGB = cv2.normalize(generated_photo(0), None, 0, 255, cv2.NORM_MINMAX)
GREY = cv2.normalize(to_grey(RGB), None, 0, 255, cv2.NORM_MINMAX)
DEEP = {
    "10 bits": np.rint(GREY * (1023 / 255)).astype(np.uint16),
    "12 bits": GREY.astype(np.uint16) * 16,
    "8 bits in 16": GREY.astype(np.uint16),
    "thermal counts": GREY.astype(np.uint16) + 7300,
    "CT": GREY.astype(np.int16) * 6 - 1000,
    "32 bits": GREY.astype(np.uint32) + 4_000_000_000,
    "signed 32 bits": GREY.astype(np.int32) * 100_000 - 9_000_000,
    "Celsius": (GREY / 17 + 21.5).astype(np.float32),
    "kelvin": (GREY / 17 + 280).astype(np.float32),
    "standardised": (GREY - GREY.mean()) / GREY.std(),
    "faint": (GREY * 1e-9).astype(np.float32),
}


def error(image, clean=GREY):
    return np.quantile(np.abs(image.astype(int) - clean), 0.999)


@pytest.mark.parametrize("kind", DEEP)
def test_contrast_is_kept_in_arrays_and_files(kind, tmp_path):
    tifffile.imwrite(tmp_path / "deep.tif", DEEP[kind])
    assert error(as_image(DEEP[kind])) <= 4
    assert np.array_equal(read_image(tmp_path / "deep.tif"), as_image(DEEP[kind]))


@pytest.mark.parametrize("pixels", [*DEEP.values(), GREY / 255, GREY * 1.0])
def test_hot_and_dead_pixels_change_nothing_else(pixels):
    faulty = pixels.copy()
    limits = np.finfo(np.float32) if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype)
    faulty[0, 0], faulty[9, 9] = limits.max, limits.min
    assert error(as_image(faulty), as_image(pixels)) <= 2
    assert np.allclose(extent_of(faulty), extent_of(pixels), rtol=0, atol=0.02 * np.ptp(pixels))


def test_a_wide_border_of_no_data_is_black():
    framed = as_image(np.pad(DEEP["Celsius"], 20, constant_values=-9999))
    assert error(framed[20:-20, 20:-20]) <= 4
    assert not framed[:20].any()


@pytest.mark.parametrize("clean", [GREY, GREY // 16, GREY // 64 + 200, GREY * 0 + 9])
def test_an_8_bit_picture_in_a_wider_type_is_not_stretched(clean):
    for pixels in (clean / 255, clean * 1.0, clean.astype(int), clean.astype(np.uint16) * 257):
        assert np.array_equal(as_image(pixels), clean)


@pytest.mark.parametrize("white", [1, 255])
def test_nor_is_one_that_was_filtered(white):
    dull = cv2.resize(GREY / 3 + 40, None, fx=1.3, fy=1.3, interpolation=cv2.INTER_CUBIC)
    assert error(as_image(dull * white / 255), dull) <= 0.51


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
def test_12_bit_colour(suffix, tmp_path):
    cv2.imwrite(tmp_path / f"deep{suffix}", RGB[:, :, ::-1].astype(np.uint16) * 16)
    assert error(read_image(tmp_path / f"deep{suffix}"), RGB) <= 1


def test_transparency_has_no_say_in_the_range():
    opaque = np.full_like(DEEP["thermal counts"], 65535)
    assert error(as_image(np.dstack([DEEP["thermal counts"], opaque]))) <= 4


@pytest.mark.parametrize("name", ["thermal.png", "ten-bit.png"])
def test_narrow_ranges_in_16_bit_files(name):
    assert np.ptp(read_image(THERMAL / name)) > 200


def test_a_stored_range_keeps_levels_and_leaves_8_bits_alone():
    stored = PixelRange(7000, 7510)
    for dtype in (np.uint16, np.int64, np.float32):
        levels = np.array([[6000, 7000, 7100, 7510, 9000]], dtype)
        assert as_image(levels, stored).tolist() == [[0, 0, 50, 255, 255]]
    assert np.array_equal(as_image(GREY, stored), GREY)
    assert np.array_equal(as_image(GREY / 255, stored), GREY)


def test_a_shared_range_holds_a_rare_warm_class_but_not_a_broken_frame():
    usual, warm, broken = PixelRange(7000, 7100), PixelRange(7200, 7400), PixelRange(3, 64000)
    assert shared_range([usual] * 30 + [warm, broken, None]) == (7000, 7400)
    assert shared_range([usual, warm]) == (7000, 7400)
    assert shared_range([None, None]) is None


def test_a_small_warm_object_is_within_the_extent():
    scene = np.random.default_rng(0).integers(7000, 7020, (200, 200), np.uint16)
    scene[50:57, 50:57] = 8000
    assert extent_of(scene) == (7000, 8000)


def test_files_that_differ_only_in_level_are_not_identical(tmp_path):
    paths = [tmp_path / "cold.png", tmp_path / "warm.png"]
    for offset, path in enumerate(paths):
        cv2.imwrite(path, DEEP["thermal counts"] + 100 * offset)
    cold, warm = inspect_images(paths)
    assert cold.digest != warm.digest


@pytest.mark.parametrize("layout", ["gray16le", "gray12le"])
def test_deep_grey_video(layout, tmp_path):
    with av.open(tmp_path / "thermal.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25, width=200, height=150, pix_fmt=layout)
        frame = av.VideoFrame.from_ndarray(GREY.astype(np.uint16) + 3000, layout)
        container.mux([*stream.encode(frame), *stream.encode()])
    ((_, load),) = read_frames(tmp_path / "thermal.mkv", PixelRange(3000, 3255))
    assert np.array_equal(load()[:, :, 0], GREY)


def test_a_detector_uses_its_stored_range_or_else_the_images_own(tmp_path):
    detector, photo = hoglab.load("pedestrian"), resize(camera(), (160, 160))
    photo[0, :2] = 0, 255
    expected = detector.detect(photo, -np.inf)
    assert len(expected)
    twelve_bits = np.rint(photo * (4095 / 255)).astype(np.uint16)
    assert np.array_equal(detector.detect(twelve_bits, -np.inf), expected)

    save(replace(detector, pixel_range=PixelRange(7000, 7510)), tmp_path / "thermal.npz")
    cv2.imwrite(tmp_path / "dim.png", photo.astype(np.uint16) // 2 * 2 + 7000)
    found = hoglab.load(tmp_path / "thermal.npz").detect(tmp_path / "dim.png", -np.inf)
    assert np.array_equal(found, detector.detect(photo // 2, -np.inf))
