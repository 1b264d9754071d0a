from tests.operations.killing import survive


def test_nothing_is_lost_or_doubled_when_the_bot_is_killed(tmp_path, telegram):
    counts = survive(tmp_path, telegram, rounds=3, seed=1)
    assert counts["pictures"] and counts["strikes"]
