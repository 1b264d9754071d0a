import pytest

from upstander.domain.views.text import parse_duration, spell_length


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("60h", "60 hours"),
        ("150m", "150 minutes"),
        ("61m", "61 minutes"),
        ("24h", "1 day"),
        ("4w", "28 days"),
    ],
)
def test_a_chosen_length_is_said_back_exactly(typed, said):
    assert spell_length(parse_duration(typed)) == said
