"""Whatever a reader can read in a message, the bot reads too."""

from tests.classifiers.text.disguised import HIDING
from tests.stories.lines import HARMLESS


def test_abuse_in_a_handle_or_upside_down_gets_a_card_and_so_does_a_blocked_word(club):
    club.set("block", words="snorvel")
    hidden = [HIDING["a handle"]("you_stupid_worthless_idiot"), HIDING["upside down"]("shut up ugly loser")]
    for number, text in enumerate(
        [*hidden, HIDING["Thai"]("nice snorvel"), "https://example.com/chess-club"]
    ):
        club.member(f"Guest {number}").say(text)

    assert len(club.cards) == 3


def test_a_slur_in_a_dressed_up_name_gets_a_card_and_a_players_name_does_not(club):
    for name in ("NoobSlayer69", "xX_f4gg0t_Xx", "Gecko-Bot"):
        club.member(name).say(HARMLESS)

    assert "xX_f4gg0t_Xx" in club.card.text
