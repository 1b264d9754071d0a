"""A captioned picture, drawn on the spot."""

import io

from PIL import Image, ImageDraw, ImageOps


def meme(top: str, bottom: str) -> bytes:
    picture = ImageOps.colorize(Image.linear_gradient("L").resize((720, 480)), "steelblue", "darkslateblue")
    pen = ImageDraw.Draw(picture)
    pen.circle((360, 240), 100, "gold")
    for eye in (325, 395):
        pen.circle((eye, 210), 12, "black")
    pen.arc((310, 265, 410, 335), 200, 340, "black", 8)
    for words, height in ((top, 65), (bottom, 415)):
        pen.text(
            (360, height), words, "white", anchor="mm", font_size=46, stroke_width=3, stroke_fill="black"
        )
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return file.getvalue()
