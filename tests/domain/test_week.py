import numpy as np
import pytest

from upstander.domain.week import Mood, sharp_fall

CALM, SOUR = Mood(10, 25, 15), Mood(30, 15, 5)


def test_a_fall_is_dated_from_its_first_day():
    fall = sharp_fall([CALM] * 11 + [SOUR] * 3, 7)
    assert (fall.day, str(fall.before), str(fall.since)) == (11, "+10", "−50")


def test_a_silent_day_is_not_where_a_fall_began():
    assert sharp_fall([CALM] * 10 + [Mood()] * 2 + [SOUR] * 2, 7).day == 12


@pytest.mark.parametrize(
    "days",
    [
        [SOUR] * 14,
        [SOUR] * 10 + [CALM] * 4,
        [CALM] * 13 + [Mood(8, 0, 0)],
        [Mood(1000, 2500, 1500)] * 10 + [Mood(1300, 2400, 1300)] * 4,
        [Mood(0, 50, 0)] * 14,
        [Mood()] * 14,
    ],
    ids=["always sour", "recovering", "a handful of messages", "certain but slight", "all neutral", "silent"],
)
def test_what_is_no_sharp_fall(days):
    assert sharp_fall(days, 7) is None


def test_chance_seldom_warns_and_a_real_fall_seldom_passes():
    draw = np.random.default_rng(0).multinomial

    def warnings(last_three_days):
        shares = [[0.25, 0.45, 0.3]] * 11 + [last_three_days] * 3
        return sum(
            bool(sharp_fall([Mood(*map(int, draw(30, day))) for day in shares], 7)) for _ in range(1000)
        )

    assert warnings([0.25, 0.45, 0.3]) <= 5
    assert warnings([0.55, 0.35, 0.1]) >= 950
