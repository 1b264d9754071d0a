import pytest
from PIL import Image

from tests.pictures import encoded
from upstander.classifiers.images.decoding import decode
from upstander.classifiers.images.process import SHIPPED_MODEL
from upstander.classifiers.images.reader import PictureReader


@pytest.fixture(scope="session")
def read():
    """Reads a file's bytes or an image with the shipped models, in this process."""
    reader = PictureReader(SHIPPED_MODEL)
    return lambda file: reader.read(
        decode(encoded(file, compress_level=1) if isinstance(file, Image.Image) else file)
    )
