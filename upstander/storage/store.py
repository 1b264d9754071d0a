"""All the queries, on one connection."""

from sqlalchemy import Connection

from upstander.storage.crypto import Cipher
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import Cases
from upstander.storage.queries.communities import Communities
from upstander.storage.queries.conversations import Conversations
from upstander.storage.queries.evidence import EvidenceQueries
from upstander.storage.queries.hostile import HostileMessages
from upstander.storage.queries.inbox import InboxQueries
from upstander.storage.queries.jobs import Jobs
from upstander.storage.queries.kv import KeyValues, Tickets
from upstander.storage.queries.labels import Labels
from upstander.storage.queries.models import Models
from upstander.storage.queries.outbox import Outbox
from upstander.storage.queries.people import PeopleQueries
from upstander.storage.queries.privacy import Erasure, MemberExport
from upstander.storage.queries.stats import Totals, Weeks
from upstander.storage.queries.strikes import Strikes
from upstander.storage.queries.uncertain import UncertainMessages
from upstander.storage.queries.verdicts import Verdicts


class Store:
    def __init__(self, connection: Connection, cipher: Cipher) -> None:
        self._connection, self._cipher = connection, cipher
        self.digest = cipher.digest
        self.cases = Cases(connection, cipher)
        self.communities = Communities(connection, cipher)
        self.conversations = Conversations(connection, cipher)
        self.erasure = Erasure(connection, cipher)
        self.evidence = EvidenceQueries(connection, cipher)
        self.member_export = MemberExport(connection, cipher)
        self.jobs = Jobs(connection, cipher)
        self.labels = Labels(connection, cipher)
        self.inbox = InboxQueries(connection, cipher)
        self.models = Models(connection, cipher)
        self.kv = KeyValues(connection, cipher)
        self.uncertain = UncertainMessages(connection, cipher)
        self.outbox = Outbox(connection, cipher)
        self.people = PeopleQueries(connection, cipher)
        self.hostile = HostileMessages(connection, cipher)
        self.strikes = Strikes(connection, cipher)
        self.tickets = Tickets(connection, cipher)
        self.totals = Totals(connection, cipher)
        self.verdicts = Verdicts(connection, cipher)
        self.weeks = Weeks(connection, cipher)

    def open[Q: Queries](self, queries: type[Q]) -> Q:
        """Queries on tables outside the schema, in this same transaction."""
        return queries(self._connection, self._cipher)
