import gzip

import pytest


@pytest.fixture
def save(tmp_path):
    """Write a file, making its folders and packing it if its name says so."""

    def write(name, content=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        path.write_bytes(gzip.compress(data, 1) if name.endswith(".gz") else data)
        return path

    return write
