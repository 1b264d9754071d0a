"""A loopback web server in a thread, so that the tests around it are plain synchronous code."""

import asyncio
import inspect
import threading

from aiohttp import web


class LoopbackServer:
    """Serves an aiohttp application at `url` between `start` and `stop`."""

    def __init__(self, application):
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)

    def start(self):
        self._thread.start()
        self.call(self._runner.setup)
        self.call(web.TCPSite(self._runner, "127.0.0.1", 0).start)
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def stop(self):
        self.call(self._runner.cleanup)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def call(self, function, *arguments):
        """Run a function or a coroutine function in the server's thread, and return its result."""

        async def run():
            result = function(*arguments)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(run(), self.loop).result()

    def soon(self, function, *arguments):
        """Run a function in the server's thread, in order, without waiting for it."""
        self.loop.call_soon_threadsafe(function, *arguments)
