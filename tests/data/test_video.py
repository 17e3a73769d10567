from pathlib import Path

import av
import numpy as np
import pytest

from hoglab.data.video import VideoWriter, check_video, read_frames
from hoglab.errors import InputError
from video_files import save_video

CASES = Path(__file__).parent / "cases"
NOISE = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8)


def pixels(path):
    return np.array([load() for _, load in read_frames(path)])


@pytest.mark.parametrize("turns", range(4))
def test_rotation_tag_and_odd_size(tmp_path, turns):
    upright = NOISE[:3, :33, :51]
    path = save_video(tmp_path / "10:30 d'été.mov", np.rot90(upright, -turns, (1, 2)), 90 * turns)
    assert np.array_equal(pixels(path), upright)


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = save_video(tmp_path / "clip.mov", NOISE[:3])
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9t\xe9 "))
    assert np.array_equal(pixels(path), NOISE[:3])


def test_written_video_suits_browsers_and_keeps_times_and_colours(tmp_path):
    writer, times = VideoWriter(tmp_path / "a.mp4"), [5, 5.1, 5.3, 5.35]
    for time in times:
        writer.write(np.full((33, 51, 3), (200, 40, 90), np.uint8), time)
    writer.close()
    with av.open(tmp_path / "a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 52, 34)
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert np.allclose([time for time, _ in read_frames(tmp_path / "a.mp4")], np.subtract(times, 5))
    assert np.allclose(pixels(tmp_path / "a.mp4"), (200, 40, 90), atol=4)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_video_is_an_error(tmp_path, suffix, kept):
    path = save_video(tmp_path / f"cut{suffix}", NOISE)
    assert len(pixels(path)) == len(NOISE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    for read in (check_video, pixels):
        with pytest.raises(InputError, match=f"cut{suffix} cannot be read"):
            read(path)


def test_a_display_matrix_that_mirrors():
    frame = pixels(CASES / "video-mirrored/mirrored.mp4")[0]
    rows, columns = np.nonzero(frame[:, :, 0] > 200)
    assert (columns.min(), rows.min()) == (76, 4)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_turned_and_mirrored(tmp_path, turns, flip):
    path = save_video(tmp_path / "a.mov", NOISE[:2], 90 * turns, **{flip: True})
    shown = np.flip(np.rot90(NOISE[:2], turns, (1, 2)), 2 if flip == "hflip" else 1)
    assert np.array_equal(pixels(path), shown)


def test_joined_transport_streams(tmp_path):
    joined = CASES / "video-joined/joined.mts"
    check_video(joined)
    assert len(pixels(joined)) == 46
    (tmp_path / "twice.ts").write_bytes(2 * joined.read_bytes())
    times = [time for time, _ in read_frames(tmp_path / "twice.ts")]
    assert np.allclose(times, np.arange(92) / 25)


def test_a_transport_stream_with_a_hole_is_an_error(tmp_path):
    content = save_video(tmp_path / "a.ts", NOISE[:20] // 64).read_bytes()
    hole = len(content) // 188 // 2 * 188
    (tmp_path / "a.ts").write_bytes(content[:hole] + content[hole + 5 * 188 :])
    with pytest.raises(InputError, match="damaged"):
        check_video(tmp_path / "a.ts")
