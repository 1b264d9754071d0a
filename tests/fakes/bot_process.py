"""The real `upstander` command, in a process of its own."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

UPSTANDER = Path(sys.executable).with_name("upstander")


class BotProcess:
    """A context manager that runs the bot against some stages, with its state and its log in `home`."""

    def __init__(self, home, *fakes, command=("run",), program=UPSTANDER, **settings):
        self.home, self.fakes, self.command, self.program = Path(home), fakes, command, program
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("UPSTANDER_")},
            **{name: value for fake in fakes for name, value in fake.environment.items()},
            "UPSTANDER_HOME": str(home),
            "UPSTANDER_MONITOR_LISTEN": "off",
            **{f"UPSTANDER_{name.upper()}": str(value) for name, value in settings.items()},
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        print(self.log)

    def launch(self):
        """Start it, and do not wait for it to connect."""
        self.home.mkdir(parents=True, exist_ok=True)
        with (self.home / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, *self.command], env=self.environment, cwd=self.home, stdout=log, stderr=log
            )

    def start(self):
        self.launch()
        try:
            for fake in self.fakes:
                fake.wait_connected()
        except AssertionError:
            self.stop(signal.SIGKILL)
            print(self.log)
            raise

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    @property
    def log(self):
        return (self.home / "log").read_text()

    def cli(self, *arguments, typed=None):
        """Run another `upstander` command with the same settings."""
        return subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.home,
            input=typed,
            capture_output=True,
            text=True,
        )

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(self.home / "upstander.db", timeout=30)) as database, database:
            return database.execute(query, parameters).fetchall()
