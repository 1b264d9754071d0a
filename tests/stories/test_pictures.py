from io import BytesIO

from PIL import Image

from tests.pictures import animation, encoded, photo, scene, screenshot, sticker
from tests.stories.lines import HARMLESS, INSULT, INSULTS


def test_an_insult_in_a_screenshot_is_read_and_only_a_moderator_who_asks_sees_the_original(club, sam):
    club.enforce()
    picture = encoded(screenshot(HARMLESS, INSULT))
    sam.say(images=[picture])

    card = club.card
    assert "worthless idiot" in card.text
    assert club.strikes(sam) == 0
    [preview] = card.files.values()
    assert preview != picture

    original = club.moderator.press(card, "Show the picture")

    assert list(original.files.values()) == [picture]
    assert not original.public
    assert original not in club.mod_channel.shown


def test_an_insult_in_a_sticker_or_a_later_frame_is_found(club, sam):
    sam.say(images=[encoded(sticker(INSULTS[1]))])
    sam.say(images=[animation(scene(INSULT, frames=3, shown=(2,)))])

    of_sticker, of_animation = club.cards
    assert "loser" in of_sticker.text
    assert "idiot" in of_animation.text


def test_an_album_with_one_abusive_caption_is_one_case_and_goes_as_a_whole(club, sam):
    club.enforce()
    album = sam.say(INSULT, images=[encoded(photo(seed)) for seed in range(3)])

    assert INSULT in club.card.text
    assert album.removed
    assert (club.strikes(sam), len(sam.inbox)) == (1, 1)


def test_a_forwarded_photos_caption_is_judged_even_if_the_file_is_damaged(club, sam):
    sam.say(INSULT, images=[encoded(photo())[:200]], forwarded=True)

    assert INSULT in club.card.text
    assert "A picture was not judged" in club.card.text


def test_a_flagged_photo_is_known_when_it_is_posted_again(club, moderator, sam, kim):
    club.enforce()
    picture = encoded(photo(7))
    first = sam.say(images=[picture])
    assert club.cards == []

    moderator.command("flag", on=first)
    club.settle()
    again = kim.say(images=[encoded(Image.open(BytesIO(picture)).resize((360, 270)), "JPEG")])
    other = kim.say(images=[encoded(photo(8))])

    assert "a moderator has marked the same picture as abusive" in club.cards[-1].text
    assert (first.removed, again.removed, other.removed) == (True, True, False)
