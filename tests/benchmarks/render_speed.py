"""How much faster a batch of render verdicts is than waiting out the window, and whether the two agree.

Usage: python -m tests.benchmarks.render_speed. The apps are synthetic. The real-time half takes some minutes.
"""

import os
import sys
import time
from pathlib import Path

from refine_replay.demo import demo_events
from refine_replay.model.fields import resolve_sentinels
from refine_replay.verify.render import Renderer
from refine_replay.verify.render.result import WINDOW_SECONDS

TARGET = 20
PAGE = "<h1>Bookings</h1><canvas id=c></canvas>"
SCRIPTS = (
    "",
    "start()",
    "setTimeout(() => nope(), 8000)",
    "setTimeout(() => nope(), 12000)",
    "let n = 0; setInterval(() => ++n == 50 && nope(), 100)",
    "new Promise((_, no) => setTimeout(no, 4000, new Error('no')))",
    "onerror = () => true; setTimeout(() => nope(), 2000)",
    "document.body.replaceChildren()",
    "document.body.replaceChildren(); setTimeout(() => document.body.append('Late'), 6000)",
    "console.error('no slots')",
    "localStorage.a = confirm('Sure?')",
    "(function draw(t) { c.getContext('2d').fillRect(t % 300, 9, 4, 4); requestAnimationFrame(draw) })(0)",
    "fetch('/api/slots').then((answer) => answer.json())",
    "new IntersectionObserver(() => nope()).observe(c)",
    "new ResizeObserver(() => setTimeout(() => nope(), 1000)).observe(c)",
    "crypto.subtle.digest('SHA-256', new Uint8Array(9)).then(() => nope())",
    "c.animate([{ opacity: 0 }], 3000).onfinish = () => nope()",
    "new Worker(URL.createObjectURL(new Blob(['postMessage(1)']))).onmessage = () => nope()",
)


def demo_versions():
    """The demo's 70 KB app, on either side of its incident."""
    fields = {}
    for event in demo_events(refines=0):
        if event.app == "booking" and event.fields:
            fields = resolve_sentinels(event.fields, fields)
            if event.id in ("r70", "r71", "r73", "r75", "r77", "r90"):
                yield fields


def processor_seconds(process="self"):
    """Of a process and all below it, from Linux's /proc. Other work on the machine changes this little."""
    folder = Path("/proc", process)
    try:
        ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
        children = [child for task in folder.glob("task/*/children") for child in task.read_text().split()]
    except OSError:  # It has just ended.
        return 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))


def batch(apps, **options):
    """The renders, the clock's time and the processors'. Both include starting the browser."""
    began, spent = time.perf_counter(), processor_seconds()
    with Renderer(**options) as renderer:
        renders = [renderer.render(fields) for fields in apps]
        spent = processor_seconds() - spent
    return renders, time.perf_counter() - began, spent


def main():
    apps = [{"html": PAGE, "js": js} for js in SCRIPTS] + list(demo_versions())
    quick, quick_seconds, spent = batch(apps)
    load = os.getloadavg()[0]
    slow, slow_seconds, _ = batch(apps, real_time=True)
    differing = [(a, q, s) for a, q, s in zip(apps, quick, slow, strict=True) if q.words != s.words]
    for fields, virtual, real in differing:
        print(f"{fields['js'][:70]}\n  in the batch: {virtual.words}\n  on real time: {real.words}")
    ratio = len(apps) * WINDOW_SECONDS / quick_seconds
    print(f"{len(apps)} apps: {quick_seconds:.1f} s in a batch, {slow_seconds:.1f} s on real time")
    print(f"{ratio:.0f} times faster than the window (target {TARGET}); {len(apps) - len(differing)} agree")
    print(
        f"{spent:.1f} s of processor time, {len(apps) * WINDOW_SECONDS / spent:.0f} times less; load {load:.1f}"
    )
    print({verdict: sum(r.verdict == verdict for r in quick) for verdict in ("ok", "broken", "unverified")})
    return ratio < TARGET or bool(differing)


if __name__ == "__main__":
    sys.exit(main())
