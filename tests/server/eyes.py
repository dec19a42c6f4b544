"""Using the page as a person does: by what is drawn on the screen."""

import io
from base64 import b64decode

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt
from server.harness import until

BLUE, RED, MAGENTA, CYAN = (26, 95, 208), (217, 48, 37), (255, 0, 255), (0, 255, 255)
FRAME = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def seen(page, colour):
    """Return which of the map's pixels have a colour."""
    page.evaluate(FRAME)
    drawing = page.locator("canvas").evaluate("async (canvas) => (await canvas.toDataURL()).split(',')[1]")
    pixels = np.asarray(Image.open(io.BytesIO(b64decode(drawing))).convert("RGBA"), int)
    return abs(pixels - (*colour, 255)).sum(axis=2) < 12


def middle(page, colour):
    """Return the column and row in the thick of a colour, once it is on the map."""
    depth = distance_transform_edt(until(lambda: [mask for mask in [seen(page, colour)] if mask.any()])[0])
    return np.argwhere(depth >= depth.max() - 1).mean(axis=0)[::-1] + 0.5


def give(page, button, *contents):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(
        [{"name": "photo", "mimeType": "image/jpeg", "buffer": each} for each in contents]
    )
