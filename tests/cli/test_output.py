import json
import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.table import Table

from upstander.cli.output import console, member_text, print_json, verdict_record
from upstander.domain.verdict import Verdict

HOSTILE = "\x1b[2J\x9b1m\u202e[red]a[/b] :smile:"
SHOWN = r"\x1b[2J\x9b1m\u202e[red]a[/b] :smile:"


def printed(renderable):
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def test_escapes_and_markup_are_shown_instead_of_obeyed():
    table = Table.grid()
    table.add_row(HOSTILE)
    assert [printed(way).strip() for way in (HOSTILE, member_text(HOSTILE), table)] == [SHOWN] * 3


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.characters(categories=["Cc", "Cf", "Cs", "Zl", "Zp"])))
def test_no_text_keeps_a_control_character_or_reorders_its_line(text):
    shown = member_text(text).plain
    assert {unicodedata.category(c) for c in shown}.isdisjoint({"Cc", "Cs", "Zl", "Zp"})
    assert {unicodedata.bidirectional(c) for c in shown}.isdisjoint(
        {"RLO", "LRO", "RLE", "LRE", "RLI", "LRI"}
    )


def test_ordinary_writing_is_left_alone_and_a_long_one_is_cut():
    assert member_text("مرحبا 👨‍👩‍👧 café").plain == "مرحبا 👨‍👩‍👧 café"
    assert member_text("one\ntwo three", limit=8).plain == "one two…"


def test_a_verdict_is_one_line_of_json(capsys):
    print_json(verdict_record("\x1b\x7f\x9b", Verdict(0.6, {"insult": 0.5})))
    line = capsys.readouterr().out
    assert line.removesuffix("\n").isprintable()
    assert json.loads(line) == {
        "id": "\x1b\x7f\x9b",
        "score": 0.6,
        "categories": {"insult": 0.5},
        "decision": "review",
        "signals": {},
        "concern": 0.0,
        "reasons": ["insults someone"],
    }


@pytest.mark.parametrize("call", ["print_json({})", "console.print('a')"])
def test_a_reader_that_has_gone_is_no_error_worth_printing(call):
    reading, writing = os.pipe()
    os.close(reading)
    program = f"from upstander.cli.output import *; {call}"
    result = subprocess.run([sys.executable, "-c", program], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert result.stderr == b""


def test_a_terminal_without_unicode_still_gets_the_line():
    program = r"from upstander.cli.output import *; console.print('caf\xe9')"
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert output == b"caf?\n"
