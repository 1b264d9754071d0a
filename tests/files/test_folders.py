import json
import shutil
from pathlib import Path

import pytest

from upstander.config.atomic import UnwritableFileError
from upstander.files.exports import read_history
from upstander.files.text import UnreadableFileError
from upstander.files.writing import require_apart

EXPORT = Path(__file__).parent / "samples" / "discord" / "general.json"


def test_exports_in_subfolders_are_read_and_other_tables_are_named(tmp_path, save, caplog):
    save("threads/notes.csv", "text\nhello\n")
    save("general.json_Files/attached.json", EXPORT.read_bytes())
    thread = Path(shutil.copy(EXPORT, tmp_path / "threads"))
    shutil.copy(EXPORT, tmp_path)
    assert len(list(read_history(tmp_path))) == 2 * len(list(read_history(EXPORT)))
    (warning,) = caplog.messages
    assert "left out threads/notes.csv." in warning
    with pytest.raises(UnwritableFileError):
        require_apart([tmp_path], [thread])


def test_an_export_without_any_words_says_so(save, caplog):
    message = {"id": "1", "type": "Default", "content": "", "author": {"id": "2"}}
    assert len(list(read_history(save("a.json", json.dumps({"messages": [message] * 3}))))) == 3
    assert "Message Content Intent" in caplog.text


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("03-slack", "Slack export. Name the folder of one of its channels"),
        ("03-slack/users.json", "Slack export"),
        ("04-discord-package", "data package"),
        ("04-discord-package/messages", "data package"),
        ("04-discord-package/messages/c100", "data package"),
        ("04-discord-package/messages/c100/messages.json", "data package"),
        ("04-discord-package/messages/c200/messages.csv", "data package"),
        ("08-telegram-html", "Telegram Desktop's HTML"),
        ("08-telegram-html/messages.html", "Machine-readable JSON"),
        ("09-messenger.json", "Messenger"),
    ],
)
def test_an_export_that_is_not_read_is_named_with_advice(shared, name, advice):
    with pytest.raises(UnreadableFileError, match=advice):
        list(read_history(shared / "cases" / "files" / name))


@pytest.mark.parametrize(
    "name", ["01-dce-plain.txt", "02-whatsapp.txt", "03-slack/general", "05-dce-us-dates.csv"]
)
def test_an_ordinary_export_has_its_authors_and_times(shared, caplog, name):
    entries = list(read_history(shared / "cases" / "files" / name))
    assert entries[0].text == "good evening"
    assert (entries[0].sent_at.month, entries[0].sent_at.hour) == (3, 18)
    assert len({entry.author.id for entry in entries if entry.sent_at}) == len(entries) >= 4
    assert not caplog.messages
