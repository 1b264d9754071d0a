import re

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.traffic import INSULT, Traffic
from tests.operations.watching import removed

WORD = "marzipan"
ABUSE = f"{INSULT}, you stupid {WORD} moron"


def test_no_token_or_message_reaches_the_log_even_at_debug_level_or_in_a_traceback(
    tmp_path, discord, telegram
):
    key = "the secret key of this test"
    with BotProcess(tmp_path, discord, telegram, log_level="debug", secret_key=key) as bot:
        all_traffic = [Traffic(fake, communities=1, members=3) for fake in (discord, telegram)]
        for fake, traffic in zip((discord, telegram), all_traffic, strict=True):
            traffic.members[0].rename(f"Captain {WORD}")
            fake.fail("remove", 500)
            fake.fail("post", 429)
            removed(traffic.members[0].say(ABUSE), traffic.show(ABUSE))
            traffic.say(WORD, images=[WORD.encode()])
            eventually(
                lambda mod_channel=traffic.mod_channels[0]: any(
                    WORD in card.text for card in mod_channel.shown
                ),
                "a card",
            )
        telegram.feed.send("message", {"chat": WORD, "text": WORD}, checked=False)
        discord.gateway.send(None, "MESSAGE_CREATE", {"channel_id": WORD, "content": WORD})

        # A fault that nobody foresaw, whose exception quotes a member.
        bot.sql(f"CREATE TRIGGER fault BEFORE INSERT ON cases BEGIN SELECT raise(ABORT, '{WORD}'); END")
        all_traffic[1].say(ABUSE)
        eventually(lambda: re.search(r"line \d+, in .*IntegrityError", bot.log, re.DOTALL), "a traceback")

    for secret in (WORD, "idiot", key, discord.token, telegram.token.partition(":")[2]):
        assert secret not in bot.log
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"idiot" in file.read_bytes()]
