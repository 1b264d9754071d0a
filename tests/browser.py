"""A real browser, to open the pages that Upstander writes."""

import shutil
from contextlib import ExitStack, contextmanager

PHONE, DESKTOP = 360, 1280
# Whatever is fetched from here is noted and refused before it leaves the browser.
NOWHERE = "http://127.0.0.1:1"
MARKUP = f"""<img src={NOWHERE}/a onerror="document.title='run'"><script>alert(1)</script>{{{{7*7}}}}&amp;"""


class Browser(ExitStack):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

    def lack(self):
        return "" if self.program else "needs Chromium: apt-get install chromium"

    def __enter__(self):
        from playwright.sync_api import sync_playwright

        self._browser = self.enter_context(sync_playwright()).chromium.launch(executable_path=self.program)
        self.callback(self._browser.close)
        return self

    @contextmanager
    def showing(self, file, width=PHONE):
        """The page, checked to fit the screen and, even without its policy, to run and fetch nothing."""
        page = self._browser.new_page(viewport={"width": width, "height": 800}, bypass_csp=True)
        stirred = []
        page.route(
            "**/*", lambda route: route.continue_() if route.request.url == file.as_uri() else route.abort()
        )
        page.on("request", lambda request: stirred.append(request.url))
        page.on("dialog", lambda dialog: (stirred.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri())
        assert [url for url in stirred if not url.startswith("data:")] == [file.as_uri()]
        assert page.locator("script, a, [onerror]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
        page.close()
