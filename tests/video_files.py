import av
import numpy as np
import pytest


def save_video(path, frames, rotation=0, **flips):
    """Losslessly, so that the video is the exact twin of its RGB frames."""
    options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(f"file:{path}", "w", options=options) as container:
        stream = container.add_stream("libx264rgb", 10, {"qp": "0", "preset": "ultrafast"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = "rgb24"
        if rotation or flips:
            if not hasattr(stream, "set_display_rotation"):
                pytest.skip("this PyAV reads a display matrix, but cannot write one")
            stream.set_display_rotation(rotation, **flips)
        for pixels in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
