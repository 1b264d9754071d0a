"""Screenshots, captioned photos, stickers, GIFs and videos, drawn for tests and benchmarks."""

from importlib.resources import files
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

LIGHT = {"page": "#ffffff", "bubble": "#e9e9eb", "ink": "#111111", "name": "#2a6fd6", "faint": "#80848e"}
DARK = {"page": "#1e1f22", "bubble": "#313338", "ink": "#dbdee1", "name": "#6ab3f3", "faint": "#949ba4"}


def typeface(name, size):
    """One of the fonts that come with Matplotlib, or Pillow's own for "Aileron"."""
    if name == "Aileron":
        return ImageFont.load_default(size)
    return ImageFont.truetype(str(files("matplotlib") / f"mpl-data/fonts/ttf/{name}.ttf"), size)


def wrap(text, font, width):
    lines = []
    for word in text.split():
        if lines and font.getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def encoded(image, format="PNG", **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def screenshot(*messages, dark=False, size=(480, 320), type_size=16, font="DejaVuSans", bubbles=True):
    """A chat. With bubbles it looks like Telegram's, and without like Discord's."""
    theme = DARK if dark else LIGHT
    image = Image.new("RGB", size, theme["page"])
    draw = ImageDraw.Draw(image)
    body, small = typeface(font, type_size), typeface(font, round(type_size * 0.75))
    left, top, leading = 3.5 * type_size, type_size, 1.35 * type_size
    for number, message in enumerate(messages):
        name, time = f"member{number % 2 + 1}", f"21:{number + 7:02}"
        lines = wrap(message, body, size[0] - left - 3 * type_size)
        bottom = top + (len(lines) + 1) * leading
        draw.ellipse((0.5 * type_size, top, 2.5 * type_size, top + 2 * type_size), theme["name"])
        if bubbles:
            right = left + max(body.getlength(line) for line in [name, *lines]) + type_size
            box = (left - type_size / 2, top - type_size / 3, right, bottom + type_size)
            draw.rounded_rectangle(box, type_size / 2, theme["bubble"])
            draw.text((right - type_size / 2, bottom), time, theme["faint"], small, anchor="ra")
        else:
            beside = (left + body.getlength(f"{name}  "), top + type_size / 4)
            draw.text(beside, f"Today at {time}", theme["faint"], small)
        draw.text((left, top), name, theme["name"], body)
        for row, line in enumerate(lines, 1):
            draw.text((left, top + row * leading), line, theme["ink"], body)
        top = bottom + (2 if bubbles else 1) * type_size
    return image


def photo(seed=0, size=(480, 360)):
    """Soft coloured shapes with no writing, different for each seed."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(40, 216, (5, 6, 3), np.uint8)).resize(size, Image.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(40):
        corners = random.random(2) * size + random.normal(0, size[0] / 9, (3, 2))
        draw.polygon(corners.ravel().tolist(), tuple(random.integers(20, 236, 3).tolist()))
    return image.filter(ImageFilter.GaussianBlur(size[0] / 240))


def captioned(text, background=None, *, type_size=32, font="DejaVuSans-Bold"):
    """A meme: white, outlined words that start above the photo's subject and end below it."""
    image = (background or photo()).convert("RGB")
    draw = ImageDraw.Draw(image)
    face, leading = typeface(font, type_size), 1.2 * type_size
    lines = wrap(text, face, 0.9 * image.width)
    for row, line in enumerate(lines):
        above = row < len(lines) // 2
        top = (
            0.04 * image.height + row * leading
            if above
            else 0.96 * image.height - (len(lines) - row) * leading
        )
        outline = {"stroke_width": max(1, type_size // 14), "stroke_fill": "black"}
        draw.text((image.width / 2, top), line, "white", face, anchor="ma", **outline)
    return image


def _rescaled(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.LANCZOS)


def _cropped(image, left, top, right, bottom):
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def _recompressed(image, quality):
    return Image.open(BytesIO(encoded(image, "JPEG", quality=quality)))


ALTERATIONS = {
    "halved": lambda image: _rescaled(image, 0.5),
    "enlarged by half": lambda image: _rescaled(image, 1.5),
    "JPEG at quality 30": lambda image: _recompressed(image, 30),
    "mirrored": ImageOps.mirror,
    "white border": lambda image: ImageOps.expand(image, image.width // 12, "white"),
    "black bars": lambda image: ImageOps.expand(image, (0, image.height // 4), "black"),
    "3% cut from every side": lambda image: _cropped(image, 0.03, 0.03, 0.03, 0.03),
    "5% cut from every side": lambda image: _cropped(image, 0.05, 0.05, 0.05, 0.05),
    "7% cut from two sides": lambda image: _cropped(image, 0, 0, 0.07, 0.07),
    "cut, shrunk, bordered and recompressed": lambda image: _recompressed(
        ImageOps.expand(_rescaled(_cropped(image, 0.02, 0.02, 0.02, 0.02), 0.75), 20, "grey"), 60
    ),
}


def sticker(text, ink="black"):
    """Words in one colour on nothing: only the transparency tells them from the rest."""
    shape = Image.new("L", (512, 512))
    face = typeface("DejaVuSans-Bold", 56)
    ImageDraw.Draw(shape).text((256, 256), "\n".join(wrap(text, face, 460)), 255, face, "mm", align="center")
    image = Image.new("RGBA", shape.size, ink)
    image.putalpha(shape)
    return image


def scene(text, frames=12, shown=(9,), size=(320, 240)):
    """The frames of a moving picture in which the words show only in the frames given."""
    wide = photo(1, (size[0] + 4 * frames, size[1]))
    views = [wide.crop((4 * index, 0, 4 * index + size[0], size[1])) for index in range(frames)]
    return [
        captioned(text, view, type_size=24) if index in shown else view for index, view in enumerate(views)
    ]


def animation(frames, format="GIF"):
    return encoded(frames[0], format, save_all=True, append_images=frames[1:], duration=100, loop=0)


def video(frames, format="mp4", rate=10):
    """An MP4, or a WebM, which keeps transparency as Telegram's video stickers do."""
    import av

    file = BytesIO()
    with av.open(file, "w", format) as container:
        stream = container.add_stream("libx264" if format == "mp4" else "libvpx-vp9", rate)
        encoder = stream.codec_context
        encoder.width, encoder.height = frames[0].size
        encoder.pix_fmt = "yuva420p" if frames[0].mode == "RGBA" else "yuv420p"
        encoder.options = {"preset": "ultrafast"} if format == "mp4" else {"deadline": "realtime"}
        for frame in frames:
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame.convert("RGBA")), "rgba"))
            )
        container.mux(stream.encode())
    return file.getvalue()
