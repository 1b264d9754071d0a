"""A fake by its platform's name."""

from importlib import import_module

from tests.conftest import SPECS
from upstander.bot import platforms

PLATFORMS = tuple(platform.name for platform in platforms.PLATFORMS)


def fake_for(platform):
    """Its requests are checked against the platform's specification, where that is at hand."""
    fake = getattr(import_module(f"tests.fakes.{platform}"), f"Fake{platform.title()}")
    return fake(SPECS if SPECS.is_dir() else None)
