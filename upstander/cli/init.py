"""`upstander init`: from a token to a settings file and an invite link."""

import sys
from typing import TYPE_CHECKING

import typer

from upstander.bot.platforms import ANY_PLATFORM, PLATFORMS, Registration
from upstander.cli.doctor import show
from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from pydantic import SecretStr

    from upstander.config.settings import Settings

_LEVELS = """\
Upstander learns from your moderators' decisions, at one of two levels.

  scores   It learns from the scores of the messages that they judged, from
           examples that they write themselves, and from repeats. It does
           not train on what members wrote. It improves slowly.
  content  It also keeps the words and pictures of the judged messages,
           encrypted, and trains on them. Nearly all of the gain is here.

Either way nothing leaves this machine. The platforms restrict the second:"""


def init() -> None:
    """Set the bot up. It asks for the tokens, checks them, saves them and prints the invite links."""
    from upstander.cli.output import console
    from upstander.config.settings import load_settings, save_settings

    before = settings = load_settings()
    links: dict[Registration, str] = {}
    for platform in PLATFORMS:
        if accepted := _ask_for_token(platform, settings):
            settings, links[platform] = accepted
    if not links:
        raise UpstanderError(
            f"The bot needs a token {ANY_PLATFORM}, so nothing was written. "
            "To see it work without one, run `upstander demo`."
        )

    # A token that was kept stays where it is, which may be the environment.
    tokens = [platform.token_setting for platform in links]
    changes = {
        name: getattr(settings, name) for name in tokens if getattr(settings, name) != getattr(before, name)
    }
    unasked = before.train_on_content - {platform.name for platform in links}
    changes["train_on_content"] = unasked | _ask_for_levels(list(links))
    save_settings(settings.config_file, changes)
    console.print(f"\nThe settings are in {settings.config_file}, which only you can read.", soft_wrap=True)

    in_force = load_settings()
    for name in (name for name, value in changes.items() if getattr(in_force, name) != value):
        variable = f"UPSTANDER_{name.upper()}"
        console.print(f"{variable}, in the environment or in .env, overrides your answer.", style="yellow")
        console.print("Remove it there.", style="yellow")

    console.print("\nNext", style="bold")
    console.print("1. Start the bot: upstander run")
    console.print("2. Add it to your community:")
    for platform, link in links.items():
        console.print(f"   {platform.title}: {link}", soft_wrap=True)
    console.print("3. There, give the command /setup to choose where moderators get their cards.")


def _ask_for_token(platform: Registration, settings: Settings) -> tuple[Settings, str] | None:
    """Asks until the platform accepts a token. Returns settings with it and the invite link, or None."""
    import asyncio

    from upstander.cli.output import console

    doctor, kept = platform.doctor, platform.token(settings)
    console.print(f"\n{platform.title}", style="bold")
    console.print(platform.finding_a_token, soft_wrap=True)
    while True:
        otherwise = "keep the one that is set" if kept else f"do without {platform.title}"
        question = f"Paste the token, which will not show, or press Enter to {otherwise}"
        typed = typer.prompt(question, default="", show_default=False, hide_input=sys.stdin.isatty())
        try:
            token = _token(typed) or kept
            if token is None:
                return None
            trial = settings.model_copy(update={platform.token_setting: token})
            link = asyncio.run(doctor.invite_link(trial))
        except UpstanderError as error:
            console.print(str(error), style="red", soft_wrap=True)
            kept = kept if typed.strip() else None
        else:
            for found in asyncio.run(doctor.diagnose(trial, [])):
                show(found)
            return trial, link


def _token(typed: str) -> SecretStr | None:
    from pydantic import TypeAdapter, ValidationError

    from upstander.config.values import Token

    bare = typed.strip().strip("\"'").removeprefix("Bot ")
    try:
        return TypeAdapter(Token).validate_python(bare) if bare else None
    except ValidationError:
        raise UpstanderError("That is no token: one has no spaces or accents. Copy it again.") from None


def _ask_for_levels(platforms: list[Registration]) -> set[str]:
    """Asks on which platforms to train on content. There is no default."""
    from upstander.cli.output import console

    console.print("\nLearning", style="bold")
    console.print(_LEVELS)
    for platform in platforms:
        console.print(platform.terms_on_training, soft_wrap=True)
    console.print("Read the current terms, and choose content only if you meet them.\n")
    questions = {platform.name: f"Level for {platform.title} (scores or content)" for platform in platforms}
    return {name for name, asked in questions.items() if typer.prompt(asked, value_proc=_level) == "content"}


def _level(typed: str) -> str:
    if (level := typed.strip().lower()) not in ("scores", "content"):
        raise typer.BadParameter("Type scores or content.")
    return level
