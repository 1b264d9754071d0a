"""Pictures that a command is given by their paths."""

from pathlib import Path

from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.process import SHIPPED_MODEL, ImageProcess
from upstander.config.settings import Settings
from upstander.domain.picture import Picture


def picture_process(settings: Settings) -> ImageProcess:
    return ImageProcess(settings.image_model or SHIPPED_MODEL)


def read_picture(process: ImageProcess, path: Path) -> Picture:
    """Reads an image file, and names it in any error."""
    try:
        return process.read_file(path)
    except UnreadableImageError as error:
        raise UnreadableImageError(f"{path}: {error}") from None
