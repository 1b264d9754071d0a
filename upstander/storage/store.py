"""All the queries, on one connection."""

from sqlalchemy import Connection

from upstander.storage.cases import Cases
from upstander.storage.cipher import Cipher
from upstander.storage.communities import Communities
from upstander.storage.erasure import Erasure
from upstander.storage.evidence import EvidenceFiles
from upstander.storage.holdings import Holdings
from upstander.storage.jobs import Jobs
from upstander.storage.labels import Labels
from upstander.storage.letters import Letters
from upstander.storage.models import Models
from upstander.storage.notes import Notes
from upstander.storage.offers import Offers
from upstander.storage.outbox import Outbox
from upstander.storage.remarks import Remarks
from upstander.storage.replays import Replays
from upstander.storage.strikes import Strikes
from upstander.storage.tickets import Tickets
from upstander.storage.totals import Totals
from upstander.storage.verdicts import Verdicts
from upstander.storage.weeks import Weeks


class Store:
    def __init__(self, connection: Connection, cipher: Cipher) -> None:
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
        self.replays = Replays(connection, cipher)
        self.strikes = Strikes(connection, cipher)
        self.tickets = Tickets(connection, cipher)
        self.totals = Totals(connection, cipher)
        self.verdicts = Verdicts(connection, cipher)
        self.weeks = Weeks(connection, cipher)
