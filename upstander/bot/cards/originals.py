"""A case's pictures as they were posted, which no card shows."""

import filetype

from upstander.bot.casework.work import Work
from upstander.domain.case import Case
from upstander.domain.view import File


def originals(work: Work, case: Case) -> tuple[File, ...]:
    """Only pictures and videos: a file that claimed to be one and is not is passed on to nobody."""
    adult = bool(case.parties.channel and case.parties.channel.adult)
    kinds = (
        (data, filetype.image_match(data) or filetype.video_match(data))
        for data in work.store.evidence.originals(case)
    )
    return tuple(
        File(f"case-{case.id}-{number}.{kind.extension}", data, adult=adult)
        for number, (data, kind) in enumerate(kinds, 1)
        if kind
    )
