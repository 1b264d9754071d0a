import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
