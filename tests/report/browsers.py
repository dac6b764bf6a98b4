"""Chromium and Firefox behind the same few calls. Keys, clicks and touches are real input."""

import gc
import socket

OFFLINE = ("file:", "blob:", "data:")
AS_NARROW_AS_A_PHONE = ":root { min-width: 0 !important; } #navigator-toolbox { display: none !important; }"
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "dom.w3c_touch_events.enabled": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
}
# Two frames, after which a page has been laid out and has answered its observers.
SETTLE = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));"


class Window:
    def run(self, body, *arguments):
        """The result of the body of an async function, in which `$` and `$$` select and `args` are given."""
        return self._evaluate(
            f"""async (args) => {{
                const $ = (selector) => document.querySelector(selector);
                const $$ = (selector) => [...document.querySelectorAll(selector)];
                {body}
            }}""",
            list(arguments),
        )

    def settle(self):
        self.run(SETTLE)

    def until(self, condition):
        self.run(
            f"""for (const start = Date.now(); !({condition}); ) {{
                if (Date.now() - start > 20000) throw new Error("it never came true");
                {SETTLE}
            }}"""
        )

    def each(self, selector, expression):
        """An expression of `it`, for each element that is shown."""
        shown = "(it) => it.getBoundingClientRect().width + it.getBoundingClientRect().height > 0"
        return self.run(f"return $$(args[0]).filter({shown}).map((it) => {expression});", selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent.trim()")

    def boxes(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")

    def place(self, selector, across=0.5, down=0.5):
        box = self.boxes(selector)[0]
        return round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"])

    def click(self, selector, *shares):
        self.point(*self.place(selector, *shares), click=True)

    def fill(self, selector, value):
        self.run(
            """$(args[0]).value = args[1];
            for (const kind of ["input", "change"])
                $(args[0]).dispatchEvent(new Event(kind, { bubbles: true }));""",
            selector,
            value,
        )


class Chromium(Window):
    scrolls_by_touch = True

    def __init__(self, browser):
        self._page = page = browser.new_page(has_touch=True)
        self._devtools = page.context.new_cdp_session(page)
        self._faults = []
        page.on("console", lambda message: message.type == "error" and self._faults.append(message.text))
        page.on("pageerror", lambda error: self._faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith(OFFLINE) or self._faults.append(request.url)
        )

    def take_faults(self):
        """Errors, and requests beyond the file itself."""
        faults, self._faults = self._faults, []
        return faults

    def open(self, path, width=1200, height=900):
        self._page.set_viewport_size({"width": width, "height": height})
        self._page.goto(path.as_uri())
        self.settle()

    def leave_and_come_back(self):
        self._page.goto("about:blank")
        self._page.go_back()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)

    def point(self, x, y, click=False):
        (self._page.mouse.click if click else self._page.mouse.move)(x, y)

    def touch(self, first, *rest):
        events = [("touchStart", [first]), *(("touchMove", [place]) for place in rest), ("touchEnd", [])]
        for kind, places in events:
            points = [{"x": x, "y": y} for x, y in places]
            self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.settle()

    def _evaluate(self, function, arguments):
        return self._page.evaluate(function, arguments)


class Firefox(Window):
    """Through Marionette, Firefox's own protocol, as Playwright drives only its own build."""

    scrolls_by_touch = False  # its touches reach the page, but pass the scroller by

    def __init__(self, program, folder):
        from marionette_driver.marionette import Marionette

        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        styles = folder / "profile" / "chrome" / "userChrome.css"
        styles.parent.mkdir(parents=True)
        styles.write_text(AS_NARROW_AS_A_PHONE)
        self._driver = Marionette(
            bin=program,
            app="fxdesktop",
            port=port,
            headless=True,
            profile=str(folder / "profile"),
            prefs=FIREFOX_PREFERENCES,
            workspace=str(folder),
            gecko_log=str(folder / "gecko.log"),
        )
        self._driver.start_session()

    def take_faults(self):
        return self.run("return window.faults?.splice(0) ?? [];")

    def close(self):
        self._driver.quit(in_app=True)
        self._driver.cleanup()
        del self._driver
        gc.collect()  # its profile tidies up when collected, which fails once Python is exiting

    def open(self, path, width=1200, height=900):
        self._driver.set_window_rect(width=width, height=height)
        self._driver.navigate(path.as_uri())
        self.run('window.faults = []; addEventListener("error", ({ message }) => faults.push(message));')
        self.settle()

    def leave_and_come_back(self):
        self.run(
            'addEventListener("unload", () => {});'
        )  # else the page is kept whole, and nothing is tested
        self._driver.navigate("about:blank")
        self._driver.go_back()
        self.settle()

    def press(self, *keys):
        from marionette_driver.keys import Keys

        codes = {"Space": " ", "Tab": Keys.TAB, "Shift": Keys.SHIFT, "ArrowRight": Keys.ARROW_RIGHT}
        keyboard = self._driver.actions.sequence("key", "keyboard")
        for chord in keys:
            held = [codes.get(key, key) for key in chord.split("+")]
            for key in held:
                keyboard.key_down(key)
            for key in reversed(held):
                keyboard.key_up(key)
        keyboard.perform()

    def point(self, x, y, click=False):
        mouse = self._pointer("mouse").pointer_move(x, y)
        (mouse.click() if click else mouse).perform()

    def touch(self, first, *rest):
        finger = self._pointer("touch").pointer_move(*first).pointer_down()
        for place in rest:
            finger.pointer_move(*place).pause(20)
        finger.pointer_up().perform()
        self.settle()

    def _pointer(self, kind):
        return self._driver.actions.sequence("pointer", kind, {"pointerType": kind})

    def _evaluate(self, function, arguments):
        return self._driver.execute_script(f"return ({function})(arguments[0]);", [arguments], sandbox=None)
