"""The viewer's head as an animated GIF."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from emaflow.core.errors import InputError
from emaflow.core.files import atomic
from emaflow.core.outputs import MAKER
from emaflow.report.outlines import Points, as_points
from emaflow.report.palette import GREY, INK
from emaflow.report.scene import LABEL_MM, Layer, Scene
from emaflow.report.words import Span

FRAME_MS = 40
OVERSAMPLING = 2  # Pillow does not smooth edges, so frames are drawn large and reduced
WIDTH, HEIGHT, PAD = 1040, 1120, 24
PLOT = (84, 72, WIDTH - PAD, HEIGHT - 140)  # left, top, right, bottom
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")  # it has the IPA
MUTED = "#5f6368"


def write_animation(path: Path, scene: Scene, title: str) -> None:
    if not scene.labels:
        raise InputError(f"{path}: no sensor has both an _x and a _y channel. Write .html to see the traces.")
    painter = _Painter(scene, title)
    pictures = map(painter.frame, np.arange(scene.start_s, scene.end_s, FRAME_MS / 1000))
    # One palette for all frames keeps the colours from flickering, and the file small.
    sample = painter.frame((scene.start_s + scene.end_s) / 2)
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = frames = [
        picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures
    ]
    colours = _exact_colours(sample, palette)
    for frame in frames:
        frame.putpalette(colours)
    timing = {"duration": FRAME_MS, "loop": 0}
    with atomic(path) as partial:
        first.save(partial, "GIF", save_all=True, append_images=rest, optimize=False, comment=MAKER, **timing)


def _exact_colours(picture: Image.Image, palette: Image.Image) -> list[int]:
    """Pillow matches colours only roughly, so each entry is given the colour that most of its pixels had."""
    entries = np.asarray(picture.quantize(palette=palette, dither=Image.Dither.NONE)).ravel()
    pixels = np.asarray(picture).reshape(-1, 3)
    colours = np.array(palette.getpalette()).reshape(-1, 3)
    for entry in np.unique(entries):
        colours[entry] = np.median(pixels[entries == entry], axis=0)
    return colours.ravel().tolist()


class _Painter:
    def __init__(self, scene: Scene, title: str) -> None:
        self.scene = scene
        left, top, right, bottom = PLOT
        span = scene.bounds[1] - scene.bounds[0]
        self.size = (right - left, bottom - top)
        self.scale = float(min(self.size[0] / span.real, self.size[1] / span.imag))
        self.label, self.small, self.large = (
            ImageFont.truetype(FONT, size) for size in (np.clip(LABEL_MM * self.scale, 8, 24), 22, 44)
        )
        self.background = self._background(" ".join(title.split()))

    def frame(self, time_s: float) -> Image.Image:
        plot = Image.new("RGB", self.size, "white")
        pen = ImageDraw.Draw(plot, "RGBA")
        first = self.scene.layers[0]
        self._draw_outlines(pen, first, time_s, filled=True)
        self._draw_palate(pen, first)
        for name, place in self.scene.labels.items():
            if np.isfinite(point := _sensor_at(first, name, time_s)):
                pen.line(self._pixels(np.array([point, place])), GREY, 1)
        for name, place in self.scene.labels.items():
            x, y = self._pixels(place)
            pen.text((x, y), name, INK, self.label, "mm", stroke_width=4, stroke_fill="white")
        for layer in self.scene.layers[::-1]:
            self._draw_outlines(pen, layer, time_s, filled=False)
            self._draw_sensors(pen, layer, time_s, radius=7 if layer is first else 10)
        picture = self.background.copy()
        picture.paste(plot, PLOT[:2])
        pen = ImageDraw.Draw(picture)
        pen.text((PLOT[0] + 14, PLOT[3] - 70), _label_at(self.scene.phones, time_s), INK, self.large, "ls")
        pen.text((PLOT[0] + 14, PLOT[3] - 24), _label_at(self.scene.words, time_s), MUTED, self.small, "ls")
        pen.text((WIDTH - PAD, PAD), f"{time_s:.2f} s", MUTED, self.small, "ra")
        return picture.reduce(OVERSAMPLING)

    def _pixels(self, points: Points | complex) -> list[float]:
        """Flat x, y pairs within the plot, with the lips on the left."""
        placed = (self.scene.bounds.mean() - points) * self.scale + complex(*self.size) / 2
        return np.column_stack([placed.real, placed.imag]).ravel().tolist()

    def _background(self, title: str) -> Image.Image:
        picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
        pen = ImageDraw.Draw(picture)
        left, top, right, bottom = PLOT
        shown = title[:100]
        while self.small.getlength(shown) > WIDTH - 8 * PAD:
            shown = shown[:-1]
        pen.text((PAD, PAD), shown if shown == title else f"{shown}…", INK, self.small)
        pen.rectangle([left - 2, top - 2, right + 1, bottom + 1], outline=GREY, width=2)
        for place, text in self.scene.ticks(0):
            x = left + self._pixels(complex(place))[0]
            pen.line([x, bottom, x, bottom + 10], GREY, 2)
            pen.text((x, bottom + 14), text, MUTED, self.small, "ma")
        for place, text in self.scene.ticks(1):
            y = top + self._pixels(place * 1j)[1]
            pen.line([left - 10, y, left, y], GREY, 2)
            pen.text((left - 14, y), text, MUTED, self.small, "rm")
        pen.text((left - 14, bottom + 14), "mm", MUTED, self.small, "ra")
        keys = [(f"● {layer.name}", layer.colour) for layer in self.scene.layers]
        if self.scene.layers[0].anatomy.palate_estimated:
            keys.append(("- - estimated palate", MUTED))
        x, y = float(left), bottom + 60
        for text, colour in keys:
            if x > left and x + self.small.getlength(text) > right:
                x, y = left, y + 34
            pen.text((x, y), text, colour, self.small)
            x += self.small.getlength(text) + PAD
        return picture

    def _draw_outlines(self, pen: ImageDraw.ImageDraw, layer: Layer, time_s: float, filled: bool) -> None:
        movement = np.array([np.interp(time_s, layer.track.times, part) for part in layer.movement.T])
        for outline in layer.head.outlines:
            if filled != bool(outline.fill):
                continue
            curve = self._pixels(outline.curve(movement))
            measured = all(np.isfinite(_sensor_at(layer, name, time_s)) for name in outline.sensors)
            if outline.fill:
                pen.polygon(curve, _tint(outline.fill, 1 if measured else 0.3))
                if outline.edge and measured:
                    pen.line(curve, outline.edge, 2)
            elif measured:
                pen.line(curve, layer.colour, 4, joint="curve")

    def _draw_palate(self, pen: ImageDraw.ImageDraw, layer: Layer) -> None:
        palate = layer.palate
        for start in range(0, len(palate) - 1, 2 if layer.anatomy.palate_estimated else 1):
            pen.line(self._pixels(palate[start : start + 2]), MUTED, 3)

    def _draw_sensors(self, pen: ImageDraw.ImageDraw, layer: Layer, time_s: float, radius: int) -> None:
        for name in layer.reach:
            point, end = (_sensor_at(layer, name, time_s, suffix) for suffix in ("", "_high"))
            if not abs(point - self.scene.bounds.mean()) * self.scale < WIDTH:
                continue
            x, y = self._pixels(point)
            if np.isfinite(end):
                wide, tall = abs((end - point).real) * self.scale, abs((end - point).imag) * self.scale
                pen.ellipse([x - wide, y - tall, x + wide, y + tall], _tint(layer.colour, 0.2))
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], layer.colour, "white", 2)


def _sensor_at(layer: Layer, sensor: str, time_s: float, suffix: str = "") -> complex:
    """NaN in a gap, outside the track, or if the track has no such channels."""
    track, names = layer.track, [f"{sensor}_{axis}{suffix}" for axis in "xy"]
    if not (set(names) <= set(track.channels) and track.times[0] - 0.05 <= time_s <= track.times[-1] + 0.05):
        return complex(np.nan)
    pair = [np.interp(time_s, track.times, track.positions[:, track.channels.index(name)]) for name in names]
    return complex(as_points(np.array(pair), layer.anatomy.sensors.facing))


def _label_at(spans: list[Span], time_s: float) -> str:
    return next((label for label, start, end in spans if start <= time_s < end), "")


def _tint(colour: str, opacity: float) -> tuple[int, ...]:
    return (*ImageColor.getrgb(colour), round(255 * opacity))
