import pytest

from tests.browser import DESKTOP, MARKUP, PHONE
from tests.weeks import Past
from upstander.cli.output import save_files
from upstander.domain.case import State
from upstander.domain.message import Channel

UNBROKEN = "w" * 100


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_members_words_stay_text_and_the_page_fits(store, view_of, browser, tmp_path, width):
    past = Past(store, MARKUP)
    for number, name in enumerate((MARKUP, UNBROKEN, "\u202e$\\frac{$ 新手")):
        channel = Channel(str(number), name)
        past.chat(9, 1_234_567, channel, positive=50)
        past.chat(2, 1_234_567, channel, negative=50)
        past.case(2, State.UPHELD, channel=channel)
    past.retraining(words={MARKUP: 2.0, UNBROKEN: -1.0, "mild": 0.2})

    with browser.showing(save_files(view_of(past), tmp_path)[-1], width) as page:
        assert page.title().startswith(MARKUP)
        for place in ("h1", "#channels", "#mood", ".cloud.abusive"):
            assert MARKUP in page.inner_text(place)
        assert page.inner_text(".cloud.harmless").strip() == UNBROKEN
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1080]
        strong, mild = (page.locator(".cloud").get_by_text(word) for word in ("alert", "mild"))
        size = "word => parseFloat(getComputedStyle(word).fontSize)"
        assert strong.evaluate(size) > 2 * mild.evaluate(size)


def test_the_page_adds_up(past, view_of, browser, tmp_path):
    for number in range(18):
        channel = Channel(str(number), f"room {number}")
        past.chat(1, 100 + number, channel)
        past.chat(8, 10, channel)
        past.case(1, State.OVERTURNED, channel=channel, category="sexual_harassment")
    past.retraining(promoted=False)

    with browser.showing(save_files(view_of(past), tmp_path)[-1]) as page:

        def last_row(table):
            return " ".join(page.locator(f"{table} tr").last.inner_text().split())

        assert last_row("#categories") == "Sexual harassment 18 0"
        assert last_row("#channels") == "3 other channels 3 was 0 0 was 0 303 was 30"
        assert "18 of 18" in page.inner_text("#decisions")
        cells = [int(cell.split()[0]) for cell in page.locator(".matrix td").all_inner_texts()]
        assert cells == [55, 5, 16, 24, 56, 4, 5, 35]
        assert "No new version was promoted" in page.inner_text("#learning")


def test_people_and_what_was_learnt_come_before_mood_and_matrices(past, view_of, browser, tmp_path):
    past.chat(1, 100, positive=50)
    past.trouble()
    past.retraining(learnt=("Swearing counts more here.",))
    with browser.showing(save_files(view_of(past), tmp_path)[-1]) as page:
        headings = page.locator("h2").all_inner_texts()
        assert headings[:4] == [
            "Serious and still open",
            "Targeted repeatedly",
            "Offending repeatedly",
            "What the bot learnt",
        ]
        assert headings[-2:] == ["Mood", "The model in detail"]
        assert "Swearing counts more here." in page.inner_text("#learning")


def test_a_quiet_week_has_no_empty_tables(past, view_of, browser, tmp_path):
    past.chat(1, 14)
    with browser.showing(save_files(view_of(past), tmp_path)[-1]) as page:
        assert page.locator("table, .cloud").count() == 0
        assert "week before" not in page.inner_text("body")
