import pytest

from upstander.classifiers.methods.neural.schedule import Schedule


@pytest.mark.parametrize(
    ("options", "rates"),
    [
        ({"rate_shape": "cyclic"}, [1, 3, 5, 3, 1, 3, 5]),
        ({"rate_shape": "cyclic", "half_cycle": 2}, [1, 2, 3, 4, 5, 4, 3]),
        ({"rate_shape": "cyclic_by_epoch"}, [1, 1, 5, 5, 1, 1, 5]),
        ({"rate_shape": "falling"}, [5, 4.5, 4, 3.5, 3, 2.5, 2]),
        ({"rate_shape": "constant"}, [5] * 7),
    ],
)
def test_the_rate_at_every_half_epoch(options, rates):
    schedule = Schedule(base_rate=1, rate=5, epochs=4, **options)
    assert [schedule.rate_at(half / 2) for half in range(7)] == pytest.approx(rates)


@pytest.mark.parametrize(("rows", "batch"), [(100_000, 64), (500, 10), (4, 1)])
def test_a_small_set_gets_smaller_batches(rows, batch):
    assert Schedule(epochs=3, batch=64, fewest_steps=150).batch_for(rows) == batch
