"""Draws in a second process, so that a sweep goes on meanwhile. `python -m` on this module is that process.

It is fed pickles through a pipe, and ends when the pipe closes. Unlike multiprocessing, that does not run the
user's main script again.
"""

import atexit
import contextlib
import functools
import gc
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

Drawing = Callable[[], Any]  # gives a matplotlib figure, or a text


def render(drawing: Drawing) -> bytes:
    """A text in UTF-8, or a figure as PNG."""
    drawn = drawing()
    return drawn.encode() if isinstance(drawn, str) else _png(drawn)


def _png(figure: Any) -> bytes:
    """A PNG with a palette, which takes half as long to write as full colour, and a third of the room."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import
    from PIL import Image

    canvas = figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    picture = io.BytesIO()
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    # Averaging has made the white a little grey.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or ()])
    image.save(picture, "png", compress_level=1)
    return picture.getvalue()


@functools.cache
def start() -> tuple[subprocess.Popen, ThreadPoolExecutor]:
    """The process, and the one thread that talks to it. Starting it early hides matplotlib's import."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,  # Ctrl-C is for the search
    )
    atexit.register(_stop, process)
    return process, ThreadPoolExecutor(1)


def _stop(process: subprocess.Popen) -> None:
    with contextlib.suppress(OSError), process:  # leaving closes its pipes, and waits for it
        process.kill()


def submit(drawing: Drawing, save: Callable[[bytes], None]) -> Future:
    """Calls `save` with what `render` gives, on another thread."""
    process, thread = start()

    def paint() -> None:
        assert process.stdin and process.stdout
        picture = None
        with contextlib.suppress(OSError, EOFError):
            process.stdin.write(pickle.dumps(drawing))
            process.stdin.flush()
            picture = pickle.load(process.stdout)
        save(picture or render(drawing))  # drawing it here shows why that failed

    return thread.submit(paint)


def _serve() -> None:
    from cem_jax.drawing.figures import Title
    from cem_jax.drawing.pictures import draw_graph
    from cem_jax.drawing.subjects import Subject

    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    render(lambda: draw_graph(Subject(np.zeros((1, 1), int)), Title(("n",), "This loads matplotlib's fonts")))
    gc.freeze()  # so that the collector does not walk through the libraries again and again
    with contextlib.suppress(EOFError):
        while drawing := pickle.load(sys.stdin.buffer):
            picture = None
            with contextlib.suppress(Exception):
                picture = render(drawing)
            replies.write(pickle.dumps(picture))
            replies.flush()


if __name__ == "__main__":
    _serve()
