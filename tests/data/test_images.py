import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from hoglab.data.boxes import overlaps
from hoglab.data.crops import cut_window
from hoglab.data.files import list_images
from hoglab.data.images import as_image, image_size, read_image
from hoglab.data.inspection import inspect_images
from hoglab.errors import InputError

RGB = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
GREY = RGB[:, :, 0].copy()


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_agrees_with_pillow(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"photo{suffix}"
    Image.fromarray(RGB).save(path, exif=exif)
    with Image.open(path) as file:
        upright = np.array(ImageOps.exif_transpose(file))
    assert upright.shape[:2] == ((20, 12) if orientation >= 5 else (12, 20))
    assert np.array_equal(read_image(path), upright)
    assert image_size(path) == upright.shape[1::-1]


@pytest.mark.parametrize(
    ("name", "picture", "clean"),
    [
        ("16-bit.png", Image.fromarray(GREY.astype(np.uint16) * 257), GREY),
        ("16-bit.tif", Image.fromarray(GREY.astype(np.uint16) * 257), GREY),
        ("16-bit.pgm", Image.fromarray(GREY.astype(np.uint16) * 257), GREY),
        ("dark.pgm", Image.fromarray(np.full((2, 2), 257, np.uint16)), np.ones((2, 2))),
        ("float.tif", Image.fromarray(GREY / np.float32(255)), GREY),
        ("cmyk.tif", Image.fromarray(RGB).convert("CMYK"), RGB),
        ("alpha.png", Image.fromarray(RGB).convert("RGBA"), RGB),
        ("grey-alpha.png", Image.fromarray(GREY).convert("LA"), GREY),
        ("palette.png", Image.fromarray(GREY).convert("P"), GREY),
        ("grey-as-colour.png", Image.fromarray(GREY).convert("RGB"), GREY),
        ("bilevel.png", Image.fromarray(GREY > 127), (GREY > 127) * 255),
        ('l\'été "1".BMP', Image.fromarray(RGB), RGB),
    ],
)
def test_every_mode_equals_its_clean_twin(tmp_path, name, picture, clean):
    picture.save(tmp_path / name)
    image = read_image(tmp_path / name)
    assert image.dtype == np.uint8
    assert np.array_equal(image, clean)


def test_cmyk_jpeg_is_not_inverted(tmp_path):
    Image.new("RGB", (16, 16), (200, 40, 90)).convert("CMYK").save(tmp_path / "a.jpg", quality=98)
    assert np.allclose(read_image(tmp_path / "a.jpg"), (200, 40, 90), atol=2)


def test_transparent_pixels_become_white():
    pixels = np.array([[[10, 20, 30, 0], [10, 20, 30, 255], [0, 0, 0, 51]]], np.uint8)
    assert as_image(pixels).tolist() == [[[255] * 3, [10, 20, 30], [204] * 3]]


@pytest.mark.parametrize("right_checksum", [True, False])
def test_faulty_profile_chunk_is_passed_over(tmp_path, right_checksum):
    path = tmp_path / "old.png"
    Image.fromarray(RGB).save(path)
    chunk = png_chunk(b"iCCP", b"sRGB\0\0not a profile")
    chunk = chunk if right_checksum else chunk[:-4] + bytes(4)
    path.write_bytes(path.read_bytes()[:33] + chunk + path.read_bytes()[33:])
    assert np.array_equal(read_image(path), RGB)
    assert image_size(path) == (20, 12)


@pytest.mark.parametrize("array", [RGB / 255, RGB.astype(float), RGB.astype(int), RGB.tolist()])
def test_arrays_of_any_type(array):
    assert np.array_equal(as_image(array), RGB)


@pytest.mark.parametrize("array", ["a.jpg", RGB.T, np.zeros((0, 5)), np.full((4, 4), np.nan)])
def test_other_arrays_are_refused(array):
    with pytest.raises(InputError, match="image"):
        as_image(array)


def test_audit_names_every_unreadable_file(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    for name in ("good.png", "cut.jpg", "cut.png", "cut.pgm"):
        Image.fromarray(noise).save(tmp_path / name)
        if name.startswith("cut"):
            (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:9000])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(InputError, match="5 of 6 images") as raised:
        inspect_images(list_images(tmp_path))
    for name in ("cut.jpg", "cut.png", "cut.pgm", "empty.jpg", "phone.HEIC"):
        assert name in str(raised.value)


@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(20_000)], ids=["end mark", "zeros"])
def test_a_mended_jpeg_does_not_become_a_grey_picture(tmp_path, ending):
    pixels = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    pixels[150:] = 128
    Image.fromarray(pixels).save(path := tmp_path / "a.jpg")
    assert (read_image(path)[-20:] == 128).all()
    path.write_bytes(path.read_bytes()[:9000] + ending)
    with pytest.raises(InputError, match="truncated"):
        read_image(path)


def test_digest_follows_the_pixels(tmp_path):
    for name, pixels in {"a.png": RGB, "b.bmp": RGB, "c.png": RGB[::-1]}.items():
        Image.fromarray(pixels).save(tmp_path / name)
    a, b, c = (facts.digest for facts in inspect_images(list_images(tmp_path)))
    assert a == b != c


@pytest.mark.parametrize("side", [11_000, 100_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_pixel_limit_is_checked_on_the_header(tmp_path, side):
    (tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255 ")
    with pytest.raises(InputError, match=r"huge\.pgm has more than the limit of 120 megapixels"):
        read_image(tmp_path / "huge.pgm")


def test_fifty_megapixels(tmp_path):
    Image.new("L", (8660, 5774), 90).save(tmp_path / "large.jpg")
    assert read_image(tmp_path / "large.jpg").shape == (5774, 8660)


def test_listing_is_in_natural_order_without_junk(tmp_path):
    wanted = ["a/frame2.JPG", "a/Frame10.jpg", "b.png"]
    for name in [*wanted, "a/._frame2.JPG", ".DS_Store", "Thumbs.db", "__MACOSX/c.jpg", "c.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert list_images(tmp_path) == [tmp_path / name for name in wanted]


def test_windows_repeat_the_edge_and_do_not_alias():
    padded = np.pad(RGB, ((3, 3), (5, 5), (0, 0)), "edge")
    assert np.array_equal(cut_window(RGB, (-5, -3, 30, 18), (30, 18)), padded)
    stripes = np.tile(np.array([0, 255], np.uint8), (40, 20))
    assert np.allclose(cut_window(stripes, (0, 0, 40, 40), (5, 5)), 127.5, atol=1)


def test_overlaps_agree_with_counting_pixels():
    boxes = np.random.default_rng(1).integers(1, 12, (15, 4))
    masks = np.zeros((15, 24, 24), bool)
    for mask, (x, y, width, height) in zip(masks, boxes, strict=True):
        mask[y : y + height, x : x + width] = True
    shared = (masks[:, None] & masks).sum(axis=(2, 3))
    sizes = masks.sum(axis=(1, 2))
    assert np.allclose(overlaps(boxes, boxes), shared / (masks[:, None] | masks).sum(axis=(2, 3)))
    assert np.allclose(overlaps(boxes, boxes, "smaller"), shared / np.minimum.outer(sizes, sizes))
    assert np.allclose(overlaps(boxes, boxes, "first"), shared / sizes[:, None])
