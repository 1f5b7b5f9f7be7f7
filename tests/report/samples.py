"""Histories in which everything that a user or a model wrote can be recognised."""

from tests.histories import app, history, refused, restore, script

MARKUP = (
    "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> "
    "| **bold** [link](https://example.invalid) `code` www.example.invalid &amp; </td></svg>"
)


def private(js):
    return js.replace("Step", "Private").replace("was counted", "is private")


def whole(js=None):
    return app(private(js or script()), html="<h1>Private</h1>", design_spec="private")


def losing(words, name="shop", model="new"):
    """A retry on a fragment, restored, and then a loss that stands."""
    fragment, small = whole("privateCall();\n"), whole(script(3))
    attempts = [{"output": fragment, "errors": [words]}, {"output": small, "errors": []}]
    loss = {
        "model": model,
        "request": words,
        "scope": ["js"],
        "fields": small,
        "attempts": attempts,
        "ticket": words,
    }
    events = [{"fields": whole(), "model": "old", "request": words}, loss, restore("v1"), loss]
    return history(*events, name=name)


def every_kind_of_incident(words):
    """Each app by its name."""
    start = {"fields": whole(), "request": words}
    stuck = refused() | {
        "request": words,
        "attempts": [{"output": whole("privateCall();"), "errors": [words]}] * 3,
    }
    eroding = ({"fields": whole(script(count)), "request": words} for count in (24, 19, 15, 12, 9, 7))
    later = {
        "broken": [{"fields": whole(script() + "privateCall();\nconst privateToo = (;\n"), "request": words}],
        "dropped": [{"kind": "save", "fields": app(private(script()))}],
        "stuck": [stuck] * 4,
        "failed": [{"status": "failed", "request": words}] * 3,
        "eroded": eroding,
        "cleared": [{"fields": whole(script(2))}, {"kind": "clear"}],
        "healthy": [{"fields": whole(script(31)), "request": words}],
    }
    apps = {name: history(start, *events, name=name) for name, events in later.items()}
    return apps | {"shop": losing(words)}
