"""Trying a request again while a platform says to try later."""

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from upstander.bot.platforms.base import TryLaterError


def backing_off(first: float, longest: float) -> AsyncRetrying:
    """Waits as long as the platform asks, or else twice as long each time, from `first` up to `longest`."""
    doubling = wait_exponential(multiplier=first, max=longest)

    def wait(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return (error.seconds if isinstance(error, TryLaterError) else 0) or doubling(state)

    return AsyncRetrying(retry=retry_if_exception_type(TryLaterError), wait=wait, reraise=True)
