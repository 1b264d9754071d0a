"""A stand-in by its platform's name."""

from importlib import import_module

from tests.conftest import SHARED

PLATFORMS = ("discord", "telegram")


def stage_for(platform):
    """Its requests are checked against the platform's specification, where that is at hand."""
    stage = getattr(import_module(f"tests.fakes.{platform}"), f"{platform.title()}Stage")
    return stage(SHARED / "specs" if SHARED.is_dir() else None)
