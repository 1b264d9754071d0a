"""`upstander doctor`: what is wrong with an installation, and how to fix it."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import typer

from upstander.bot.platforms import ANY_PLATFORM, Diagnosis, configured
from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.config.settings import Settings
    from upstander.domain.community import Community


def doctor() -> None:
    """Find what is wrong. It checks the tokens, the bot's rights, the database, the key and the models."""
    from upstander.cli.output import console
    from upstander.config.settings import load_settings

    faults = 0
    for found in _examine(load_settings()):
        show(found)
        faults += not found.healthy
    if faults:
        console.print(f"\n{faults} to fix. Then run `upstander doctor` again.")
        raise typer.Exit(1)
    console.print("\nAll is well.")


def show(found: Diagnosis) -> None:
    from rich.text import Text

    from upstander.cli.output import console, member_text

    mark = Text("ok    ", "green") if found.healthy else Text("WRONG ", "bold red")
    line = Text.assemble(mark, member_text(f"{found.subject}:", "bold"), " ", member_text(found.detail))
    # A link must stay in one piece.
    console.print(line, soft_wrap=True)


def _examine(settings: Settings) -> Iterator[Diagnosis]:
    import asyncio

    file = settings.config_file
    yield Diagnosis("Settings", True, str(file) if file.exists() else f"There is no {file}.")
    found, communities = _storage(settings)
    yield from found
    yield _tried("Text model", _text_model, settings)
    if settings.images:
        yield _tried("Image model", _image_model, settings)
    platforms = configured(settings)
    if not platforms:
        yield Diagnosis("Token", False, f"There is none, {ANY_PLATFORM}. Run `upstander init`.")
    for platform in platforms:
        present = [each for each in communities if each.chat.platform == platform.name and not each.left_at]
        yield from asyncio.run(platform.doctor.diagnose(settings, [each.chat for each in present]))
        yield from filter(None, map(_mod_channel, present))


def _storage(settings: Settings) -> tuple[list[Diagnosis], list[Community]]:
    """Checks the database and the key, by opening them as `upstander run` would."""
    from contextlib import closing

    from upstander.storage.crypto import SecretKeyError
    from upstander.storage.database import Database

    try:
        with closing(Database.open(settings)) as database, database.writing() as store:
            communities = store.communities.all()
            where = database.engine.url.set(query={}).render_as_string(hide_password=True)
    except UpstanderError as error:
        return [Diagnosis("Key" if isinstance(error, SecretKeyError) else "Database", False, str(error))], []
    return [Diagnosis("Database", True, f"{where} can be read and written."), _key(settings)], communities


def _key(settings: Settings) -> Diagnosis:
    import os

    file = "The setting secret_key" if settings.secret_key else settings.key_file
    if not settings.secret_key and os.name == "posix" and settings.key_file.stat().st_mode & 0o077:
        return Diagnosis("Key", False, f"Other users of this machine can get at it. Run: chmod 600 {file}")
    return Diagnosis("Key", True, f"{file} fits the database. Keep a copy of it, apart from your backups.")


def _mod_channel(community: Community) -> Diagnosis | None:
    subject = f"Cards of {community.chat}"
    if not community.mod_channel:
        return Diagnosis(subject, False, "They have nowhere to go. An admin there must run /setup.")
    return Diagnosis(subject, False, community.mod_channel_problem) if community.mod_channel_problem else None


def _tried(subject: str, test: Callable[[Settings], str], settings: Settings) -> Diagnosis:
    try:
        return Diagnosis(subject, True, test(settings))
    except UpstanderError as error:
        return Diagnosis(subject, False, str(error))


def _text_model(settings: Settings) -> str:
    from upstander.classifiers.text.classifier import Classifier, Depth

    classifier = Classifier.load(settings.model)
    classifier.classify(["Good morning"], depth=Depth.FULL)
    return f"Version {classifier.version} loads and answers."


def _image_model(settings: Settings) -> str:
    from io import BytesIO

    from PIL import Image

    from upstander.cli.pictures import picture_process

    file = BytesIO()
    Image.radial_gradient("L").save(file, "PNG")
    with picture_process(settings) as process:
        process.read(file.getvalue()).result()
    return "It loads and reads a picture."
