"""The pictures on the building's surfaces. Their sides are powers of two, and each is drawn once."""

from collections.abc import Callable
from colorsys import hsv_to_rgb
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Colour: TypeAlias = tuple[int, int, int]

WORDS = "OPEN DAY TALK JAZZ SAFETY CHESS RUN CLUB FILM NIGHT DATA ART FAIR YOGA BOOK SALE QUIZ LAB".split()  # noqa: SIM905
INK, PAPER = (35, 35, 45), (240, 238, 230)


class Paint(NamedTuple):
    """Names a picture: the same painter and subject always give the same one."""

    painter: Callable[[np.random.Generator, str], Image.Image]
    subject: str = ""

    def draw(self) -> Image.Image:
        return self.painter(np.random.default_rng(list(self.subject.encode())), self.subject)


def colour(random: np.random.Generator, saturation: float = 0.75, value: float = 0.95) -> Colour:
    red, green, blue = hsv_to_rgb(*random.uniform((0, 0.3 * saturation, 0.35), (1, saturation, value)))
    return round(255 * red), round(255 * green), round(255 * blue)


def _canvas(
    random: np.random.Generator, size: tuple[int, int], base: Colour, grain: float = 3
) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    noise = random.normal(0, grain, (size[1], size[0], 1))
    image = Image.fromarray(np.clip(noise + base, 0, 255).astype(np.uint8))
    return image, ImageDraw.Draw(image)


def _write(pen: ImageDraw.ImageDraw, centre: tuple[float, float], text: str, size: int, ink: Colour) -> None:
    pen.text(centre, text, ink, ImageFont.load_default(size), "mm", stroke_width=size // 24)


def plain(random: np.random.Generator, _: str) -> Image.Image:
    return _canvas(random, (32, 32), (240, 240, 240), 5)[0]


def wall(random: np.random.Generator, _: str) -> Image.Image:
    """Plaster over a painted dado and a skirting board, shaded where it meets the ceiling and the floor."""
    image, pen = _canvas(random, (128, 256), (226, 222, 212))
    image.paste(_canvas(random, (128, 80), (168, 180, 184))[0], (0, 176))
    pen.rectangle((0, 173, 127, 176), (120, 105, 90))
    pen.rectangle((0, 246, 127, 255), (70, 70, 75))
    shade = np.interp(np.arange(256), (0, 40, 210, 255), (0.75, 1, 1, 0.8))
    return Image.fromarray((np.asarray(image) * shade[:, None, None]).astype(np.uint8))


def carpet(random: np.random.Generator, _: str) -> Image.Image:
    image = Image.new("RGB", (192, 192))
    for left, top in np.ndindex(3, 3):
        grey = int(random.integers(92, 128))
        image.paste(_canvas(random, (64, 64), (grey, grey + 4, grey + 12), 12)[0], (64 * left, 64 * top))
    return image.resize((256, 256))


def ceiling(random: np.random.Generator, lamp: str) -> Image.Image:
    image, pen = _canvas(random, (128, 128), (196, 196, 192))
    for left, top in np.ndindex(2, 2):
        pen.rectangle((64 * left, 64 * top, 64 * left + 64, 64 * top + 64), outline=(140, 140, 140))
    if lamp:
        pen.rectangle((6, 6, 58, 58), (255, 255, 255), (120, 120, 120), 2)
    return image


def riser(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (256, 16), (225, 225, 225), 8)
    pen.rectangle((0, 0, 255, 3), (90, 90, 90))
    return image


def door(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (128, 256), colour(random, 0.5, 0.75), 4)
    pen.rectangle((0, 0, 127, 262), outline=(60, 58, 56), width=6)
    left = int(random.integers(22, 50))
    pen.rectangle((left, 34, left + 26, int(random.integers(70, 150))), (150, 180, 195), INK, 3)
    pen.rectangle((96, 132, 116, 136), (215, 215, 215), INK)
    pen.rectangle((8, 232, 119, 253), (175, 178, 180))
    return image


def lift(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (128, 256), (165, 170, 176), 2)
    pen.rectangle((0, 0, 127, 266), outline=(85, 88, 94), width=9)
    pen.rectangle((63, 0, 64, 255), INK)
    pen.rectangle((0, 0, 127, 28), INK)
    _write(pen, (64, 14), "LIFT", 20, (255, 190, 70))
    return image


def window(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (128, 128), (205, 228, 255), 1)
    for left, top, grey in random.integers((-20, 45, 130), (120, 100, 200), (7, 3)).tolist():
        pen.rectangle((left, top, left + 28, 127), (grey, grey + 8, grey + 20))
    for left in (0, 63):
        pen.rectangle((left, 0, left + 64, 127), outline=(70, 70, 74), width=3)
    return image


def sign(random: np.random.Generator, text: str) -> Image.Image:
    image, pen = _canvas(random, (64, 32), (40, 60, 95))
    _write(pen, (32, 16), text, 22, PAPER)
    return image


def poster(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (256, 256), colour(random, 0.5))
    for size in np.geomspace(80, 12, 70):
        centre = random.uniform((0, 50), 256)
        if random.random() < 0.3:
            pen.circle(tuple(centre), size / 2, colour(random, 1))
        else:
            pen.polygon((centre + random.normal(0, size / 2, (3, 2))).ravel().tolist(), colour(random, 1))
    pen.rectangle((0, 0, 255, 54), PAPER)
    _write(pen, (128, 30), " ".join(random.choice(WORDS, 2, replace=False)), 34, INK)
    pen.rectangle((0, 0, 255, 255), outline=INK, width=4)
    return image


def notices(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (256, 256), (160, 120, 80), 10)
    for left, top in random.integers(6, (196, 166), (11, 2)).tolist():
        pen.rectangle((left, top, left + 54, top + 82), PAPER if left % 3 else colour(random), (90, 70, 50))
        _write(pen, (left + 27, top + 12), str(random.choice(WORDS)), 14, INK)
        for line in range(top + 26, top + 76, 8):
            pen.line((left + 5, line, left + random.integers(20, 50), line), (90, 90, 100), 2)
    pen.rectangle((0, 0, 255, 255), outline=(190, 190, 195), width=5)
    return image


def shelves(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (128, 256), (48, 40, 34))
    for bottom in range(50, 256, 51):
        for left in random.integers(4, 12, 16).cumsum().tolist():
            pen.rectangle(
                (left - 4, bottom - int(random.integers(20, 42)), left + 3, bottom), colour(random), INK
            )
        pen.rectangle((0, bottom - 3, 127, bottom + 1), (190, 160, 120))
    pen.rectangle((0, 0, 127, 255), outline=(190, 160, 120), width=4)
    return image


def drawers(random: np.random.Generator, _: str) -> Image.Image:
    image, pen = _canvas(random, (128, 128), colour(random, 0.5))
    columns, rows = random.integers((1, 2), (4, 5)).tolist()
    for column, row in np.ndindex(columns, rows):
        left, top, wide = 128 * column / columns, 128 * row / rows, 128 / columns
        pen.rectangle((left, top, left + wide, top + 128 / rows), outline=INK, width=2)
        pen.rectangle((left + 0.35 * wide, top + 9, left + 0.65 * wide, top + 15), PAPER, INK)
    return image
