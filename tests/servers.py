"""Private PostgreSQL and NATS servers on loopback, each with its files in a temporary folder."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.fakes.platform import eventually

PASSWORD = "a-password-of-the-tests"
_MEMORY = Path("/dev/shm")
# Debian keeps both programs off an ordinary user's path.
_PATH = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])]
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _Server:
    """A context manager. In between, it can be stopped and started again with its port and its files."""

    program: str
    package: str
    abrupt_signal = signal.SIGKILL

    def __init__(self, durable=False):
        """`durable` is for measuring: it writes to disk as a real server does."""
        self.durable = durable

    @classmethod
    def lack(cls):
        """Why it cannot be started here, if it cannot."""
        found = shutil.which(cls.program, path=_PATH)
        return None if found else f"needs the program {cls.program} (apt-get install {cls.package})"

    def __enter__(self):
        # A database is thousands of small files, which are much quicker to make and delete in memory.
        in_memory = not self.durable and _MEMORY.is_dir() and shutil.disk_usage(_MEMORY).free > 2**30
        self.folder = Path(tempfile.mkdtemp(prefix="upstander-", dir=_MEMORY if in_memory else None))
        self.port = free_port()
        self._options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop(self.abrupt_signal)
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(self._command(), stdout=output, stderr=output, **self._options)
        eventually(lambda: self.process.poll() is not None or self.ready in log.read_text(), self.program)
        assert self.process.poll() is None, log.read_text()

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait(60)

    def _prepare(self):
        pass


class Postgres(_Server):
    program, package = "postgres", "postgresql"
    ready = "ready to accept connections"
    abrupt_signal = signal.SIGQUIT

    def url(self, user="upstander"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def new_database(self):
        """An ordinary user with an empty schema of their own, which is quicker to make than a database."""
        name = f"test_{uuid.uuid4().hex}"
        self.sql(self.url(), f"CREATE USER {name} PASSWORD '{PASSWORD}'; CREATE SCHEMA AUTHORIZATION {name}")
        return self.url(name)

    @staticmethod
    def sql(url, query):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def _prepare(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        options = "-D data -U upstander -A password --pwfile password -E UTF8 --locale C --no-sync"
        initdb = shutil.which("initdb", path=_PATH)
        subprocess.run([initdb, *options.split()], check=True, capture_output=True, **self._options)

    def _command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync={self.durable}"
        return [shutil.which("postgres", path=_PATH), *options.split()]


class Nats(_Server):
    program = package = "nats-server"
    ready = "Server is ready"

    @property
    def url(self):
        return f"nats://upstander:{PASSWORD}@127.0.0.1:{self.port}"

    def _command(self):
        options = f"-js -sd data -a 127.0.0.1 -p {self.port} --user upstander --pass {PASSWORD}"
        return [shutil.which("nats-server", path=_PATH), *options.split()]
