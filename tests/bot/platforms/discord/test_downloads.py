from dataclasses import replace

import pytest

from tests.fakes.discord import FakeDiscord
from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.discord.downloads import is_discords


@pytest.mark.parametrize(
    ("url", "own"),
    [
        ("https://cdn.discordapp.com/attachments/1/2/a.png?ex=1", True),
        ("https://images-ext-2.discordapp.net/external/a", True),
        ("http://proxy.invalid:80/attachments/a", True),
        ("http://proxy.invalid:8080/attachments/a", False),
        ("http://cdn.discordapp.com/a.png", False),
        ("https://cdn.discordapp.com.example.invalid/a.png", False),
        ("https://cdn.discordapp.com@example.invalid/a.png", False),
        ("https://example.invalid/https://cdn.discordapp.com/", False),
    ],
)
def test_which_addresses_are_discords(url, own):
    assert is_discords(url, "http://proxy.invalid:80/api") is own


def test_a_file_past_the_limit_is_refused_whatever_size_it_claims(adapter, club):
    [picture] = adapter.notes.submitted(club.owner.say(images=[bytes(1000)])).attachments

    assert len(adapter.download(picture, 1000)) == 1000
    for claimed in (picture, replace(picture, size=0)):
        with pytest.raises(RefusedError, match="limit of 999 bytes"):
            adapter.download(claimed, 999)


def test_another_host_is_not_asked_directly_or_by_a_redirect(adapter, club):
    post = club.owner.say(images=[b"pixels"])
    [picture] = adapter.notes.submitted(post).attachments
    with FakeDiscord() as elsewhere:
        url = elsewhere.files.attach(club.general, b"other pixels")["url"]
        adapter.fake.files.redirects[post.payload["attachments"][0]["id"]] = url

        for attachment in (picture, replace(picture, locator=url)):
            with pytest.raises(RefusedError):
                adapter.download(attachment, 100)

        assert not elsewhere.files.fetched
