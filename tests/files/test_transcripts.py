from datetime import UTC, datetime

import pytest

from upstander.files.exports import read_history

RULE = "=" * 62
DISCORD = f"""{RULE}
Guild: Chess club
Channel: Text channels / general
Topic: [10:00] openings
{RULE}

[3/2/2024 6:00 PM] kim (pinned)
good evening

and welcome
[3/2/2024 6:00 PM] not a new message

{{Reactions}}
👍 (2)

[3/22/2024 6:01 PM] ann
look

{{Attachments}}
general.txt_Files/cat.png
https://cdn.discordapp.com/attachments/1/2/dog.png?ex=1

{{Embed}}
A web page's words


{RULE}
Exported 2 message(s)
{RULE}
"""


def at(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_discord_chat_exporters_text_is_read_as_messages(save, line_end):
    cat = save("general.txt_Files/cat.png")
    first, second = read_history(save("general.txt", DISCORD.replace("\n", line_end)).parent)
    assert (first.author.name, first.channel.name, first.sent_at) == ("kim", "general", at(2024, 3, 2, 18))
    assert first.text == "good evening\n\nand welcome\n[3/2/2024 6:00 PM] not a new message"
    assert (second.text, second.images, second.missing_images) == ("look", (cat,), 1)


@pytest.mark.parametrize(
    "start",
    [
        *("3/22/24, 18:05 - ", "3/22/24, 6:05\u202fPM - ", "22/03/2024, 6:05 pm - ", "22.03.24, 18:05 - "),
        *("22/3/24 6:05 p. m. - ", "22-03-2024 18:05 - ", "22/03/24 18.05 - ", "2024-03-22, 6:05 p.m. - "),
        *("[22/03/2024, 18:05:00] ", "[3/22/24, 6:05:00\u202fPM] ", "[22.03.24, 18:05:00] "),
    ],
)
def test_whatsapp_is_read_in_each_locale(save, start):
    notice = "Club: \u200eMessages are encrypted." if start[0] == "[" else "Messages are encrypted."
    chat = f"{start}{notice}\n{start}Kim Lee: note: one\ntwo\n{start}~\u202fAnn: hi @\u2068Kim Lee\u2069\n"
    first, second = read_history(save("WhatsApp Chat with Club.txt", chat))
    assert (first.author.name, first.text, first.channel.name) == ("Kim Lee", "note: one\ntwo", "Club")
    assert (second.author.name, second.text, second.mentions) == ("Ann", "hi @Kim Lee", (first.author,))
    assert second.sent_at == at(2024, 3, 22, 18, 5)


def test_whatsapps_pictures_are_found_or_counted(save):
    android, iphone = save("IMG-20240322-WA0001.jpg"), save("00000012-PHOTO.jpg")
    chat = (
        f"3/22/24, 18:05 - Kim: {android.name} (file attached)\nlook <This message was edited>\n"
        f"\u200e[3/22/24, 18:05:00] Kim: \u200e<attached: {iphone.name}>\n"
        "3/22/24, 18:05 - Kim: <Media omitted>\n"
    )
    found = [(e.text, e.images, e.missing_images) for e in read_history(save("_chat.txt", chat).parent)]
    assert found == [("look", (android,), 0), ("", (iphone,), 0), ("", (), 1)]


@pytest.mark.parametrize(("days", "first"), [(("3/4", "3/5"), "month"), (("4/3", "5/3"), "day")])
def test_a_short_chat_whose_dates_fit_either_order_is_kept_short(save, caplog, days, first):
    path = save("chat.txt", "".join(f"{day}/24, 18:00 - Kim: hello\n" for day in days))
    assert [entry.sent_at for entry in read_history(path)] == [at(2024, 3, 4, 18), at(2024, 3, 5, 18)]
    assert f"the {first} first" in caplog.text
