"""A message's way: judged by the models and the rules, then stored with its case and actions at once."""

from collections import defaultdict
from collections.abc import Sequence

from upstander.bot.casework import opening, referrals
from upstander.bot.casework.work import Work
from upstander.bot.judge import Judge
from upstander.bot.names import Names
from upstander.bot.tally import MoodSampler, tally
from upstander.classifiers.mood import MoodModel
from upstander.config.settings import Settings
from upstander.domain.community import Community
from upstander.domain.judgement import Judgement
from upstander.domain.letter import Arrival
from upstander.storage.database import Database
from upstander.storage.store import Store


class Pipeline:
    """Synchronous, so that the bot's lanes and a scan share it. A message that comes twice counts once."""

    def __init__(
        self, settings: Settings, database: Database, judge: Judge, mood: MoodModel | None = None
    ) -> None:
        self._settings, self._database, self._judge = settings, database, judge
        self._names = Names()
        self._mood = MoodSampler(mood)

    def process(self, arrivals: Sequence[Arrival]) -> list[Judgement | None]:
        """The judgement of each arrival; None for news of a name, and for what is said at a desk."""
        dockets = self._by_community(arrivals)
        posts = [(community, [a for a in theirs if a.letter.message.id]) for community, theirs in dockets]
        names = [(community, self._names.unjudged(community, theirs)) for community, theirs in dockets]

        with self._database.reading() as store:
            judged = self._judge.judge(store, posts)
            judged_names = self._judge.judge(store, [(c, list(new.values())) for c, new in names if new])
        moods = self._mood.read([judgement for theirs in judged for judgement in theirs])

        with self._database.writing() as store:
            of_names = iter(judged_names)
            for (community, theirs), judgements, (_, new) in zip(posts, judged, names, strict=True):
                # Its desk or its policy may have changed while the models were reading.
                current, named = store.communities.lock(community.id), next(of_names) if new else []
                if current:
                    self._record(store, current, theirs, judgements, moods)
                    for arrival, judgement in zip(new.values(), named, strict=True):
                        opening.take_up_name(Work(store, current, self._settings, arrival.at), judgement)
            if uploads := [upload for arrival in arrivals for upload in arrival.letter.uploads]:
                store.letters.discard_uploads(uploads)

        self._names.remember(key for _, new in names for key in new)
        by_message = {id(judgement.message): judgement for theirs in judged for judgement in theirs}
        return [by_message.get(id(arrival.letter.message)) for arrival in arrivals]

    def _by_community(self, arrivals: Sequence[Arrival]) -> list[tuple[Community, list[Arrival]]]:
        """In the order of the communities' ids, so that two processes never wait on each other's locks."""
        chats = {arrival.letter.message.chat for arrival in arrivals}
        with self._database.reading() as store:
            known = store.communities.of_chats(chats)
        if new := chats - known.keys():
            with self._database.writing() as store:
                known |= {chat: store.communities.enrol(chat) for chat in new}

        dockets: dict[int, list[Arrival]] = defaultdict(list)
        for arrival in arrivals:
            message = arrival.letter.message
            community = known[message.chat]
            # Moderators quote abuse to one another.
            if community and not community.is_desk(message.channel):
                dockets[community.id].append(arrival)
        communities = {community.id: community for community in known.values() if community}
        return [(communities[id], dockets[id]) for id in sorted(dockets)]

    def _record(
        self,
        store: Store,
        community: Community,
        arrivals: Sequence[Arrival],
        judgements: Sequence[Judgement],
        moods: dict[int, str],
    ) -> None:
        fresh = store.verdicts.add(community.id, judgements, max((one.at for one in arrivals), default=0))
        counted = []
        for arrival, judgement, is_fresh in zip(arrivals, judgements, fresh, strict=True):
            work, letter = Work(store, community, self._settings, arrival.at), arrival.letter
            if is_fresh:
                counted.append((judgement, arrival.at))
                opening.take_up(work, judgement, letter.uploads)
            if letter.referral:
                referrals.take_up(work, judgement, letter.referral, letter.uploads)
        tally(store, community, counted, moods)
