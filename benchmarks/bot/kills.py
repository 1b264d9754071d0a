"""Kill the bot with SIGKILL at random moments under load, then check that nothing was lost or doubled."""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks import results
from tests.fakes.platforms import PLATFORMS, fake_for
from tests.operations.killing import survive


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=random.randrange(10_000))
    parser.add_argument("--platform", choices=PLATFORMS, default="telegram")
    options = parser.parse_args()
    print(f"{options.rounds} kills on {options.platform}, with seed {options.seed}.", flush=True)
    with tempfile.TemporaryDirectory() as home, fake_for(options.platform) as fake:
        counts = survive(Path(home), fake, options.rounds, options.seed)
    results.record(
        f"Kills on {options.platform.title()}",
        f"The bot is killed {options.rounds} times at random moments (seed {options.seed}) while members "
        "post text and pictures. Each message must have one verdict, just those due for removal must be "
        "gone, and each must bring one strike and at most one timeout.",
        f"Nothing was lost or doubled: {', '.join(f'{count:,} {what}' for what, count in counts.items())}.",
    )


if __name__ == "__main__":
    main()
