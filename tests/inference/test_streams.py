"""Streams from pipes, from a server on loopback and from a stand-in for a camera."""

import csv
import http.server
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner

import hoglab
from hoglab import cli, parallel
from hoglab.data.video import read_frames
from hoglab.inference import backlog
from video_files import save_video

FRAMES, FPS = 100, 50

COUNTER = """
import time
import numpy as np

class Counter:
    '''Stands in for a model. Its one box has the frame's red level for x.'''
    classes, category_ids, pixel_range = ["frame"], {}, None
    seconds = 0

    def detect(self, image, threshold, min_size):
        time.sleep(self.seconds)
        return np.array([[image[0, 0, 0], 0, 9, 9, 1]], float)
"""
COMMAND = f"{COUNTER}\nimport hoglab.cli\nhoglab.load = lambda _: Counter()\nhoglab.cli.main()"


def frame(number):
    return np.full((48, 64, 3), (number, 0, 0), np.uint8)


def transport_stream():
    """A lossless MPEG-TS as a camera sends it, in one piece for each frame."""
    sent, pieces = io.BytesIO(), []
    with av.open(sent, "w", "mpegts", {"flush_packets": "1"}) as container:
        options = {"qp": "0", "preset": "ultrafast", "tune": "zerolatency", "g": "10"}
        stream = container.add_stream("libx264rgb", FPS, options)
        stream.width, stream.height, stream.pix_fmt = 64, 48, "rgb24"
        for number in range(FRAMES):
            start = sent.tell()
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame(number), "rgb24")))
            pieces.append(sent.getvalue()[start:])
    return pieces


@pytest.fixture
def model(monkeypatch):
    names = {}
    exec(COUNTER, names)
    model = names["Counter"]()
    monkeypatch.setattr(hoglab, "load", lambda _: model)
    monkeypatch.setattr(parallel, "_threads", 2)
    return model


@pytest.fixture
def serve(monkeypatch):
    """Gives a URL on loopback that sends these pieces. `serve.requests` lists the visits."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            serve.requests.append(self.path)
            self.send_response(200)
            if serve.is_file:
                self.send_header("Content-Length", str(sum(map(len, serve.pieces))))
            self.end_headers()
            start = time.monotonic()
            with suppress(ConnectionError):
                for index, piece in enumerate(serve.pieces):
                    time.sleep(max(0, start + index * serve.interval - time.monotonic()))
                    self.wfile.write(piece)

        def log_message(self, *_):
            pass

    def serve(pieces, interval=0, is_file=False):
        serve.pieces, serve.interval, serve.is_file = pieces, interval, is_file
        return f"http://127.0.0.1:{server.server_port}/feed.ts"

    monkeypatch.delenv("http_proxy", raising=False)
    serve.requests = []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield serve
        server.shutdown()


def detect(*words):
    return CliRunner().invoke(cli.main, ["detect", "counter", *words], catch_exceptions=False)


def start(*words, stdin=subprocess.PIPE):
    command = [sys.executable, "-c", COMMAND, "detect", "counter", "--threads", "2", *words]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=stdin, stdout=pipe, stderr=pipe)


def frame_numbers(table):
    """Each is checked against what the frame showed."""
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [int(row["frame"]) for row in rows] == [float(row["x"]) for row in rows]
    return [int(row["frame"]) for row in rows]


def test_a_slow_model_drops_frames_of_a_live_stream_and_says_how_many(model, serve, monkeypatch):
    monkeypatch.setattr(backlog, "SECONDS_TO_JUDGE", 0.1)
    monkeypatch.setattr(backlog, "LIVE_SPEED", 4)  # FFmpeg's probe reads half of this short one.
    model.seconds = 0.1
    result = detect(serve(transport_stream(), 1 / FPS))
    numbers = frame_numbers(result.stdout)
    assert numbers == sorted(set(numbers)) and numbers[-1] == FRAMES - 1
    assert len(numbers) < FRAMES
    assert f"Dropped frames: {FRAMES - len(numbers)}." in result.stderr


@pytest.mark.parametrize(
    ("interval", "is_file", "options"),
    [(0.1 / FPS, False, []), (1 / FPS, True, []), (1 / FPS, False, ["--no-live"])],
    ids=["faster than it plays", "of a known length", "on request"],
)
def test_a_file_loses_no_frame(model, serve, monkeypatch, interval, is_file, options):
    monkeypatch.setattr(backlog, "SECONDS_TO_JUDGE", 0.01)
    monkeypatch.setattr(backlog, "MAX_LAG_SECONDS", 0)
    monkeypatch.setattr(backlog, "MAX_BYTES", 2000)
    model.seconds = 0.01
    result = detect(serve(transport_stream(), interval, is_file), *options)
    assert frame_numbers(result.stdout) == list(range(FRAMES))


def test_a_stream_may_be_joined_between_key_frames(model, serve):
    result = detect(serve(transport_stream()[3:]))
    seen = [float(row["x"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert result.exit_code == 0 and seen == list(range(10, FRAMES))


def test_a_served_file_that_is_cut_off_is_an_error(model, serve, tmp_path):
    content = save_video(tmp_path / "a.mkv", [frame(number) for number in range(60)]).read_bytes()
    result = detect(serve([content[: len(content) * 3 // 4]]))
    assert result.exit_code == 1 and "of 6.0 seconds" in result.stderr


def test_a_password_reaches_neither_rows_nor_messages(model, serve):
    for pieces in (transport_stream(), [b"no video"]):
        url = serve(pieces)
        result = detect(url.replace("//", "//me:secret@") + "?token=secret")
        assert url in result.output and "secret" not in result.output


def test_a_stream_is_given_alone(model):
    assert "Give it alone" in detect("-", "a.jpg").stderr


def test_rows_come_before_the_stream_ends_and_ctrl_c_leaves_a_video(tmp_path):
    with start("-", "--no-live", "--out", tmp_path) as process:
        process.stdin.write(b"".join(transport_stream()))
        process.stdin.flush()
        # FFmpeg knows that a frame is complete only once later ones begin.
        table = b"".join(process.stdout.readline() for _ in range(1 + FRAMES - 2))
        process.send_signal(signal.SIGINT)
        table += process.stdout.read()
        assert process.wait() == 130, process.stderr.read()
    numbers = frame_numbers(table.decode())
    (video,) = tmp_path.iterdir()
    assert numbers == list(range(len(list(read_frames(video)))))
    assert len(numbers) >= FRAMES - 2


def test_ctrl_c_during_a_file_leaves_a_video_and_whole_results(model, tmp_path, monkeypatch):
    def interrupt_once(image, *_):
        if image[0, 0, 0] == 5:
            os.kill(os.getpid(), signal.SIGINT)
        return np.array([[0, 0, 9, 9, 1.0]])

    monkeypatch.setattr(model, "detect", interrupt_once)
    clip = save_video(tmp_path / "clip.mp4", [frame(number) for number in range(FRAMES)])
    result = detect(str(clip), "--out", str(tmp_path / "out"), "--format", "coco")
    assert result.exit_code == 130
    assert 5 < len(json.loads(result.stdout)) < FRAMES
    assert len(list(read_frames(tmp_path / "out/clip.mp4"))) == len(json.loads(result.stdout))


def movie_with_index_last(folder):
    """Noise makes it too large for FFmpeg's buffer."""
    frames = np.random.default_rng(0).integers(0, 256, (FRAMES, 48, 64, 3), np.uint8)
    frames[:, 0, 0, 0] = range(FRAMES)
    return save_video(folder / "clip.mov", frames)


def test_a_server_that_cannot_go_back_may_send_a_movies_index_last(model, serve, tmp_path):
    result = detect(serve([movie_with_index_last(tmp_path).read_bytes()], is_file=True))
    assert frame_numbers(result.stdout) == list(range(FRAMES))


def test_a_piped_file_loses_no_frame(tmp_path):
    clip = movie_with_index_last(tmp_path)
    table, _ = start("-", "--format", "mot").communicate(clip.read_bytes())
    rows = [line.split(b",") for line in table.splitlines()]
    assert [(int(row[0]), float(row[2])) for row in rows] == [(n + 1, n + 1) for n in range(FRAMES)]


def test_a_playlist_in_a_file_or_a_pipe_opens_no_address(model, serve, tmp_path):
    url = serve(transport_stream())
    for name, playlist in {
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n",
        "list.mp4": f"ffconcat version 1.0\nfile '{url}'\n",
    }.items():
        (path := tmp_path / name).write_text(playlist)
        assert detect(str(path)).exit_code == detect(f"file://{path}").exit_code == 1
        with path.open() as file, start("-", stdin=file) as process:
            assert b"stdin cannot be read as video" in process.stderr.read()
    assert serve.requests == []


def test_a_camera_gives_rgb_frames_until_it_is_unplugged(model, monkeypatch):
    class Camera:
        def __init__(self, number):
            self.images = (frame(at)[:, :, ::-1].copy() for at in range(5 if number == 1 else 0))

        def read(self):
            image = next(self.images, None)
            return image is not None, image

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    result = detect("camera:1", "--no-live")
    assert frame_numbers(result.stdout) == list(range(5))
    assert result.exit_code == 1 and "camera:1 gives no picture" in result.stderr
