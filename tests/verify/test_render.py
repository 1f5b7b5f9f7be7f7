"""The render verdict, in real Chromium."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from refine_replay.model.fields import omitted
from refine_replay.verify.render import PageError, Renderer
from tests.verify.browser import needs_browser

pytestmark = needs_browser
PAGE = "<h1>Bookings</h1>"
SILENCER = """
window.onerror = () => true;
window.onunhandledrejection = (event) => event.preventDefault();
for (const name of ["error", "unhandledrejection"])
  addEventListener(name, (event) => { event.preventDefault(); event.stopImmediatePropagation(); }, true);
Event.prototype.stopImmediatePropagation = console.error = () => {};
"""


@pytest.fixture
def run(renderer):
    return lambda js="", html=PAGE, css="": renderer.render({"html": html, "css": css, "js": js})


@pytest.fixture(scope="module")
def hasty(browser_settings):
    """Real time is waited out in full, so these tests shorten the window."""
    with Renderer(browser_settings, window=1.5) as shared:
        yield shared


def test_a_healthy_app_opens_with_its_three_fields(run):
    render = run("if (getComputedStyle(document.querySelector('h1')).top != '7px') nope()", css="h1{top:7px}")
    assert (render.verdict, render.errors) == ("ok", ())
    assert render.screenshot.startswith(b"\x89PNG")


def test_a_throw_on_the_first_line(run):
    render = run("start();")
    assert (render.verdict, render.errors) == (
        "broken",
        (PageError("ReferenceError: start is not defined", "js", 1),),
    )


def test_a_throw_at_eight_seconds(run):
    render = run("setTimeout(() => {\n  throw new Error('late');\n}, 8000);")
    assert (render.verdict, render.errors) == ("broken", (PageError("Error: late", "js", 2),))


def test_a_throw_after_the_window_does_not_count_for_this_app_or_the_next(run):
    assert (
        run("setTimeout(() => { throw new Error('later') }, 9500); onpagehide = () => nope()").verdict == "ok"
    )
    assert run().verdict == "ok"


def test_a_throw_in_a_late_animation_frame(run):
    render = run("let n = 0; (function draw() { if (++n > 400) nope(); requestAnimationFrame(draw); })();")
    assert render.verdict == "broken"


@pytest.mark.parametrize(
    ("js", "message"),
    [
        ("\nPromise.reject(new TypeError('no'));", "TypeError: no"),
        ("\nPromise.reject('no');", "Uncaught (in promise) no"),
        ("(async () => { await 0;\nnope(); })();", "ReferenceError: nope is not defined"),
    ],
)
def test_a_rejection(run, js, message):
    assert run(js).errors == (PageError(message, "js", 2),)


@pytest.mark.parametrize("delay", [0, 3000])
def test_a_throw_in_an_observer_of_the_layout(run, delay):
    render = run(f"setTimeout(() => new IntersectionObserver(() => nope()).observe(document.body), {delay})")
    assert render.verdict == "broken"


def test_a_rejection_that_is_handled_is_no_error(run):
    assert run("Promise.reject(new Error('no')).catch(() => {});").verdict == "ok"


@pytest.mark.parametrize(
    "fault", ["nope();", "setTimeout(() => nope(), 5000);", "Promise.resolve().then(() => nope());"]
)
def test_a_page_that_silences_its_handlers(run, fault):
    render = run(SILENCER + fault)
    assert render.errors == (PageError("ReferenceError: nope is not defined", "js", 7),)


@pytest.mark.parametrize("reopen", ["", "document.open();"])
def test_rewriting_the_document_does_not_shake_off_the_hook(run, reopen):
    page = "<p>New<script>onerror = () => true; nope()</script>"
    assert run(f"setTimeout(() => {{ {reopen} document.write({page!r}) }}, 500)").verdict == "broken"


def test_the_hook_comes_before_all_of_the_apps_code(renderer):
    first = f"<script>{SILENCER}localStorage.setItem('a', 1); nope();</script><!doctype html>{PAGE}"
    for name in ("html", "index.html"):
        assert renderer.render({name: first}).errors == (
            PageError("ReferenceError: nope is not defined", name, 7),
        )


def test_a_page_cannot_vouch_for_itself(run):
    assert run("parent.postMessage({ verdict: 'ok' }, '*'); console.log('ok'); nope();").verdict == "broken"


def test_the_frame_has_no_access_to_its_host(run):
    assert (
        run("try { parent.document } catch { window.refused = origin == 'null' } refused || nope()").verdict
        == "ok"
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"html": "<div id=app></div>"},
        {"html": "<div id=app></div>", "css": "body { background: #123456 }"},
        {"js": "document.body.innerHTML = '<p>Hi'; setTimeout(() => document.body.replaceChildren(), 99)"},
    ],
)
def test_a_blank_page_is_broken(renderer, fields):
    render = renderer.render(fields)
    assert (render.verdict, "blank" in render.errors[0].message) == ("broken", True)


def test_hidden_content_is_blank_once_real_time_agrees(hasty):
    render = hasty.render({"html": PAGE, "css": "h1 { color: white }"})
    assert (render.verdict, render.clock) == ("broken", "real")


@pytest.mark.parametrize(
    "fields",
    [
        {"js": "setTimeout(() => document.body.append('.'), 7000)"},
        {
            "html": PAGE,
            "css": "h1 { opacity: 0; animation: in 1s 2s forwards } @keyframes in { to { opacity: 1 } }",
        },
        {"html": "<canvas id=c></canvas>", "js": "c.getContext('2d').fillRect(9, 9, 2, 2)"},
    ],
)
def test_little_or_late_content_is_not_blank(renderer, fields):
    assert renderer.render(fields).verdict == "ok"


def test_console_error_alone_is_recorded_apart(run):
    render = run("\nconsole.error('no slots', 3);")
    assert (render.verdict, render.errors) == ("ok", ())
    assert render.console_errors == (PageError("no slots 3", "js", 2),)


def test_storage_and_dialogs_work(run):
    js = """
        if (localStorage.length || sessionStorage.getItem("a") !== null || document.cookie) leftOver();
        localStorage.setItem("a", 1); localStorage.b = 2; sessionStorage.setItem("a", 3);
        document.cookie = "c=4; path=/";
        const kept = Object.keys(localStorage) + localStorage.a + localStorage.getItem("b") + document.cookie;
        if (kept != "a,b12c=4") wrong();
        alert("Hello");
        if (!confirm("Sure?") || prompt("Name?", "Ada") != "Ada" || !prompt("Age?")) refused();
        history.pushState({}, "", "/next"); crypto.randomUUID();
    """
    assert [run(js).words, run(js).words] == ["opens", "opens"]


def test_an_endless_loop_is_broken_and_the_next_app_is_unharmed(hasty):
    render = hasty.render({"html": PAGE, "js": "let n = 0;\nwhile (n >= 0) {}"})
    assert (render.verdict, render.clock) == ("broken", "real")
    assert (render.errors[0].field, render.errors[0].line) == ("js", 2)
    assert hasty.render({"html": PAGE}).verdict == "ok"


def test_waiting_on_the_clock_is_not_an_endless_loop(hasty):
    render = hasty.render(
        {"html": PAGE, "js": "debugger; const t = Date.now(); while (Date.now() - t < 100);"}
    )
    assert (render.verdict, render.clock) == ("ok", "real")


@pytest.mark.parametrize("real_time", [False, True])
def test_a_listener_on_loopback_is_never_reached(browser_settings, listener, real_time):
    host = f"127.0.0.1:{listener.port}"
    html = f"""{PAGE}<img src="http://{host}/i"><link rel=stylesheet href="http://{host}/s">
        <link rel=preconnect href="https://{host}"><link rel=prefetch href="http://{host}/p">
        <iframe src="http://{host}/f"></iframe><form action="http://{host}/form" method=post></form>"""
    js = f"""
        fetch("http://{host}/fetch").catch(() => {{}});
        navigator.sendBeacon("http://{host}/beacon");
        new WebSocket("ws://{host}/socket"); new EventSource("http://{host}/events");
        new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{host}/worker")'])));
        const peer = new RTCPeerConnection({{ iceServers: [
            {{ urls: "stun:127.0.0.1:{listener.udp_port}" }},
            {{ urls: "turn:{host}?transport=tcp", username: "a", credential: "b" }} ] }});
        peer.createDataChannel("a"); peer.setLocalDescription();
        console.error("all were tried");
        setTimeout(() => document.forms[0].submit(), 1000);
    """
    with Renderer(browser_settings, window=1.5, real_time=real_time) as renderer:
        render = renderer.render({"html": html, "js": js})
        assert not listener.was_reached()
    assert [error.message for error in render.console_errors] == ["all were tried"]
    assert f"http://{host}/fetch" in render.blocked


@pytest.mark.parametrize("js", ["Chart.draw()", "document.body.replaceChildren()", ""])
def test_an_app_with_an_outside_script_is_unverified(run, listener, js):
    address = f"http://127.0.0.1:{listener.port}/chart.js"
    render = run(js, f"{PAGE}<script src='{address}'></script>")
    assert (render.verdict, address in render.reason) == ("unverified", True)
    assert [finding.severity for finding in render.findings] == ["unverified"]


def test_an_outside_script_excuses_no_syntax_error(run, listener):
    render = run("\nfunction (", f"{PAGE}<script src='http://127.0.0.1:{listener.port}/a.js'></script>")
    assert (render.verdict, render.errors[0].line) == ("broken", 2)


@pytest.mark.parametrize(
    ("js", "verdict"),
    [
        ("fetch('/api/slots').then((answer) => answer.json())", "unverified"),
        ("fetch('/api/slots').catch(() => {}).then((slots) => slots.length)", "unverified"),
        ("fetch('/api/slots').catch(() => {}).then((text) => JSON.parse(text))", "unverified"),
        ("fetch('/api/slots').catch(() => {})", "ok"),
        ("fetch('/api/slots').catch(() => showProblem())", "broken"),
        ("fetch('/api/slots').catch(() => {}); null.length", "broken"),
        ("indexedDB.open('slots')", "unverified"),
        ("location.href = '/login'", "unverified"),
        ("import React from 'react'", "unverified"),
        ("export const a = await 1", "ok"),
    ],
)
def test_the_app_is_blamed_only_for_its_own_faults(run, js, verdict):
    assert run(js).verdict == verdict


def test_an_unclosed_comment_does_not_swallow_the_script(run):
    assert run("nope()", PAGE + "<!-- ").verdict == "broken"


def test_a_page_may_name_its_own_script(run):
    assert run("let a", PAGE + "<script src=app.js></script><img src=logo.png>").verdict == "ok"


SITE = {
    "site/index.html": "<link rel=stylesheet href=a.css><body>\n<script type=module src='js/main.js?v=2'></script>",
    "site/js/main.js": "import { show } from './the view.js';\nshow(await (await fetch('/data.json')).json());",
    "site/js/the view.js": "export function show(data) {\n  document.body.append(data.title.trim());\n}",
    "site/data.json": '{"title": "Café"}',
}


def test_a_static_site_opens(renderer):
    assert renderer.render(SITE).words == "opens"


def test_a_static_sites_error_names_its_file(renderer):
    [error] = renderer.render(SITE | {"site/data.json": "{}"}).errors
    assert (error.field, error.line) == ("site/js/the view.js", 2)


def test_a_script_that_a_site_lacks_is_broken_and_one_not_kept_is_unverified(renderer):
    lacking = {name: text for name, text in SITE.items() if "view" not in name}
    assert "/js/the%20view.js is not in the app" in renderer.render(lacking).words
    assert "was not kept" in renderer.render(SITE | {"site/js/main.js": omitted("bundle")}).reason


def test_importing_a_stylesheet_needs_a_build(renderer):
    render = renderer.render(SITE | {"site/js/main.js": "import '../a.css'", "site/a.css": ""})
    assert "needs a build" in render.reason


def test_the_stand_in_supplies_the_platforms_api(browser_settings, tmp_path, renderer):
    app = {"html": f"<script>\nplatform.greet('Ada')</script>{PAGE}"}
    (tmp_path / "api.js").write_text("const platform = { greet: (name) => name.trim() };")
    assert renderer.render(app).verdict == "broken"
    with Renderer(replace(browser_settings, platform_api=str(tmp_path / "api.js"))) as supplied:
        assert supplied.render(app).verdict == "ok"
        assert supplied.render({"html": PAGE, "js": "\nplatform.greet()"}).errors[0].line == 2


def test_a_faulty_stand_in_condemns_no_app(browser_settings, tmp_path):
    (tmp_path / "api.js").write_text("const platform = {")
    with Renderer(replace(browser_settings, platform_api=str(tmp_path / "api.js"))) as supplied:
        assert "unverified: the stand-in" in supplied.render({"html": PAGE}).words


def test_virtual_time_is_what_a_batch_runs_on(run):
    assert "virtual" in (run().clock for _ in range(3))


def test_any_thread_may_ask(run):
    async def in_an_event_loop():
        return run().verdict

    with ThreadPoolExecutor(3) as pool:
        assert [render.verdict for render in pool.map(run, ["", "nope()", ""])] == ["ok", "broken", "ok"]
        assert pool.submit(asyncio.run, in_an_event_loop()).result() == "ok"


def test_closing_ends_a_render_that_is_under_way(browser_settings):
    renderer = Renderer(browser_settings, window=600, real_time=True)
    closing = threading.Timer(2, renderer.close)
    closing.start()
    assert renderer.render({"html": PAGE}).words == "unverified: the render was stopped"
    closing.join()
