"""All the queries, on one connection."""

from sqlalchemy import Connection

from upstander.storage.crypto import Cipher
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import Cases
from upstander.storage.queries.communities import Communities
from upstander.storage.queries.evidence import EvidenceFiles
from upstander.storage.queries.hostile import Remarks
from upstander.storage.queries.inbox import Letters
from upstander.storage.queries.jobs import Jobs
from upstander.storage.queries.kv import Notes, Tickets
from upstander.storage.queries.labels import Labels
from upstander.storage.queries.models import Models
from upstander.storage.queries.outbox import Outbox
from upstander.storage.queries.privacy import Erasure, Holdings
from upstander.storage.queries.stats import Totals, Weeks
from upstander.storage.queries.strikes import Strikes
from upstander.storage.queries.uncertain import Offers
from upstander.storage.queries.verdicts import Verdicts


class Store:
    def __init__(self, connection: Connection, cipher: Cipher) -> None:
        self._connection, self._cipher = connection, cipher
        self.digest = cipher.digest
        self.cases = Cases(connection, cipher)
        self.communities = Communities(connection, cipher)
        self.erasure = Erasure(connection, cipher)
        self.evidence = EvidenceFiles(connection, cipher)
        self.holdings = Holdings(connection, cipher)
        self.jobs = Jobs(connection, cipher)
        self.labels = Labels(connection, cipher)
        self.letters = Letters(connection, cipher)
        self.models = Models(connection, cipher)
        self.notes = Notes(connection, cipher)
        self.offers = Offers(connection, cipher)
        self.outbox = Outbox(connection, cipher)
        self.remarks = Remarks(connection, cipher)
        self.strikes = Strikes(connection, cipher)
        self.tickets = Tickets(connection, cipher)
        self.totals = Totals(connection, cipher)
        self.verdicts = Verdicts(connection, cipher)
        self.weeks = Weeks(connection, cipher)

    def open[Q: Queries](self, queries: type[Q]) -> Q:
        """Queries on tables outside the schema, in this same transaction."""
        return queries(self._connection, self._cipher)
