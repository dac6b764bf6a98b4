"""The viewer's mouth as an animated GIF."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError
from emaflow.core.files import atomic
from emaflow.core.outputs import MAKER
from emaflow.report.palette import GREY, INK
from emaflow.report.scene import Layer, Scene

FRAME_MS = 40
OVERSAMPLING = 2  # Pillow does not smooth edges, so frames are drawn large and reduced
WIDTH, HEIGHT, BAND, PAD = 1040, 880, 70, 24
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")  # it has the IPA


def write_animation(path: Path, scene: Scene, title: str) -> None:
    if not any(layer.anatomy.columns for layer in scene.layers):
        raise InputError(f"{path}: no sensor has both an _x and a _y channel. Write .html to see the traces.")
    painter = _Painter(scene, title)
    pictures = map(painter.frame, np.arange(scene.start_s, scene.end_s, FRAME_MS / 1000))
    # One palette for all frames keeps the colours from flickering, and the file small.
    palette = painter.frame((scene.start_s + scene.end_s) / 2).quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    with atomic(path) as partial:
        first.save(
            partial,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=FRAME_MS,
            loop=0,
            optimize=False,
            comment=MAKER,
        )


class _Painter:
    def __init__(self, scene: Scene, title: str) -> None:
        self.scene = scene
        self.scale = float(min((WIDTH, HEIGHT - 2 * BAND) / np.ptp(scene.bounds, axis=0)))
        self.small, self.large = ImageFont.truetype(FONT, 24), ImageFont.truetype(FONT, 40)
        self.background = self._background(" ".join(title.split()))

    def frame(self, time_s: float) -> Image.Image:
        picture = self.background.copy()
        pen = ImageDraw.Draw(picture)
        for layer in self.scene.layers:
            self._draw_layer(pen, layer, time_s)
        phone = next((phone for phone, start, end in self.scene.phones if start <= time_s < end), "")
        pen.text((PAD, BAND), phone, INK, self.large)
        pen.text((WIDTH - PAD, HEIGHT - PAD), f"{time_s:.2f} s", GREY, self.small, anchor="rs")
        return picture.reduce(OVERSAMPLING)

    def _pixels(self, points: Floats) -> list[float]:
        """Flat x, y pairs, with the lips on the left."""
        centred = (self.scene.bounds.mean(axis=0) - points) * self.scale
        return np.add(centred, (WIDTH / 2, HEIGHT / 2)).ravel().tolist()

    def _background(self, title: str) -> Image.Image:
        picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
        pen = ImageDraw.Draw(picture)
        shown = title[:100]
        while self.small.getlength(shown) > WIDTH - 3 * PAD:
            shown = shown[:-1]
        pen.text((PAD, PAD), shown if shown == title else f"{shown}…", INK, self.small)
        if len(self.scene.palate):
            pen.line(self._pixels(self.scene.palate), GREY, 6, joint="curve")
        right, level = WIDTH - PAD, HEIGHT - BAND
        pen.line([right - 10 * self.scale, level, right, level], GREY, 3)
        pen.text((right, level - 8), "10 mm", GREY, self.small, anchor="rs")
        left = float(PAD)
        for layer in self.scene.layers:
            pen.text((left, HEIGHT - PAD), f"● {layer.name}", layer.colour, self.small, anchor="ls")
            left += self.small.getlength(f"● {layer.name}") + PAD
        return picture

    def _draw_layer(self, pen: ImageDraw.ImageDraw, layer: Layer, time_s: float) -> None:
        if not layer.track.times[0] - FRAME_MS / 1000 <= time_s <= layer.track.times[-1]:
            return
        solid = layer is self.scene.layers[0]
        now = layer.track.at(np.array([time_s]))[0]
        points = {name: now[[*pair]] * layer.anatomy.facing for name, pair in layer.anatomy.columns.items()}
        for outline in layer.outlines:
            curve = outline.weights @ np.array([points[name] for name in outline.sensors]) + outline.offsets
            if not np.isfinite(curve).all():
                continue
            if not outline.fill:
                pen.line(self._pixels(curve), layer.colour, 6, joint="curve")
            elif solid:
                pen.polygon(self._pixels(curve), outline.fill)
        for name, point in points.items():
            if np.isfinite(point).all():
                x, y = self._pixels(point)
                pen.ellipse([x - 10, y - 10, x + 10, y + 10], layer.colour, "white", 2)
                if solid:
                    pen.text((x + 10, y + 14), name, GREY, self.small)
