"""An evening in a made-up gaming chat. Only what people say and do is written here: the bot does the rest."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from upstander.app import serving
from upstander.cli.demo.meme import meme
from upstander.cli.demo.platform import DemoPlatform
from upstander.cli.demo.scene import Line, Scene
from upstander.cli.output import console, save_files
from upstander.config.settings import Settings
from upstander.domain.message import Member
from upstander.domain.views.view import View

NADIA, ROBIN, THEO, PRIYA, SAM, JAX, VIC, KAI, LENA, DREW = (
    Member(str(number), name)
    for number, name in enumerate(
        ("Nadia", "Robin", "Theo", "Priya", "Sam", "Jax", "Vic", "Kai", "lena_m", "Drew"), 101
    )
)
BANTER = "you absolute idiot, how did you even survive that"
# An insult of this chat's own, which no model has seen.
SLANG = "sandbrick"
EXAMPLES = (
    "you are such a sandbrick",
    "of course the sandbrick picked healer again",
    "who let this sandbrick into the raid",
    "go play something else, sandbrick",
    "biggest sandbrick on the server right here",
    "another wipe thanks to our resident sandbrick",
    "only a sandbrick would miss that",
    "imagine being a sandbrick like him",
    "she has been a sandbrick since day one",
    "nice aim, sandbrick",
)
# The base model passes swearing at things, but this server does not.
SWEARING = tuple(
    curse.format(thing)
    for thing in ("lag", "patch", "map", "queue", "boss", "server")
    for curse in (
        "this fucking {} again",
        "the {} is fucking broken",
        "holy shit, that {}",
        "what the fuck is this {}",
        "the {} is shit today",
        "so fucking tired of this {}",
    )
)
CLEAN = tuple(f"not a fan of the new {thing}" for thing in ("patch", "map", "queue", "boss", "menu", "music"))
NEW_SWEARING = "my fucking mouse just broke"


async def play(out: Path | None) -> None:
    console.print(
        "Upstander moderates a made-up chat. Every score and card is worked out now, on this machine."
    )
    platform = DemoPlatform(admins=[NADIA])
    with TemporaryDirectory(prefix="upstander-") as home:
        # Not validated, because validating reads the operator's own settings from the environment.
        settings = Settings(home=Path(home), monitor_listen="off")
        async with serving(settings, [platform]) as bot:
            story = asyncio.create_task(_story(Scene(bot, platform, NADIA)))
            failure = asyncio.create_task(bot.failure())
            try:
                ended, _ = await asyncio.wait([story, failure], return_when=asyncio.FIRST_COMPLETED)
            finally:
                story.cancel()
                failure.cancel()
            ended.pop().result()
    for file in save_files(story.result(), out or Path(mkdtemp(prefix="upstander-demo-"))):
        console.print(f"Attached: {file}", soft_wrap=True)
    console.print("\nNext: upstander scan FILE tries it on your own chat, and upstander init sets it up.")


async def _story(scene: Scene) -> View:
    await scene.command("setup", show=False)

    scene.heading("Ordinary chat, rough edges and all")
    await scene.chat(
        Line(PRIYA, "raid starts at eight, who is in?"),
        Line(THEO, "me! this boss is so damn hard though"),
        Line(ROBIN, "sorry about last time, that was my mistake"),
    )

    scene.heading("An insult in disguise")
    scene.aside("In review mode, the default, nothing is removed until a moderator says so.")
    for card in await scene.chat(Line(JAX, "you are a w0rthless l o s e r and everyone hates you", to=SAM)):
        await scene.press(card, "abusive")

    scene.heading("Banter between friends, and a moderator's correction")
    for card in await scene.chat(Line(THEO, BANTER, to=PRIYA)):
        await scene.press(card, "harmless")
    scene.aside("Later, the same words again:")
    await scene.chat(Line(PRIYA, BANTER, to=THEO))

    scene.heading("A campaign over days, with no reply or mention")
    await scene.chat(
        Line(LENA, "finally got my new staff!", days_ago=4),
        Line(DREW, "lena is the most useless idiot in this guild", days_ago=4),
        Line(DREW, "reminder that lena is a pathetic loser", days_ago=2),
        Line(LENA, "please stop, it really hurts", days_ago=2),
        Line(DREW, "nobody likes you lena, you stupid crybaby"),
    )

    scene.heading("Words in a picture")
    await scene.command("mode enforce")
    picture = meme("SAM IS AN UGLY", "STUPID LOSER")
    for card in await scene.chat(Line(KAI, "made this today", picture=picture)):
        await scene.press(card, "abusive")

    scene.heading("A pile-on")
    cards = await scene.chat(
        Line(JAX, "you are useless, just uninstall", to=ROBIN),
        Line(VIC, "nobody wants you on this team, idiot", to=ROBIN),
        Line(KAI, "shut up and leave, you pathetic clown", to=ROBIN),
    )
    for card in cards:
        await scene.press(card, "mute_all")

    scene.heading("A standard of its own, learnt from decisions")
    await scene.chat(Line(THEO, NEW_SWEARING))
    lines = [Line(Member(str(n), f"Guest {n}"), text) for n, text in enumerate((*SWEARING, *CLEAN), 201)]
    await scene.decide(lines[: len(SWEARING)], lines[len(SWEARING) :])
    scene.narrate(
        f"flags {len(SWEARING)} messages that swear, and clears {len(CLEAN)} reported grumbles. "
        "The bot keeps their signals to learn from, and none of their words."
    )

    scene.heading("A new insult, and a retraining")
    taunt = Line(VIC, f"here comes the {SLANG} again", to=SAM)
    await scene.chat(taunt)
    await scene.command(f"teach abusive {EXAMPLES[0]}")
    for example in EXAMPLES[1:]:
        await scene.command(f"teach abusive {example}", show=False)
    scene.narrate(f"writes {len(EXAMPLES) - 1} more examples like it")
    await scene.command("retrain")
    await scene.next_post()
    scene.aside("The same taunt, and an innocent use of the word:")
    await scene.chat(taunt, Line(PRIYA, f"what does {SLANG} even mean?"))
    scene.aside("Swearing that it never saw decided, and the same without it:")
    await scene.chat(Line(THEO, NEW_SWEARING), Line(ROBIN, "my mouse just broke too"))

    scene.heading("The report")
    await scene.command("stats")
    return await scene.next_post()
