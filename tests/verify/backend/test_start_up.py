"""Whether a backend starts and stays up, in real bubblewrap."""

import subprocess
import sys

import pytest

from refine_replay.verify.toolchain.backend import jobs
from refine_replay.verify.toolchain.packages import lent_from
from tests.verify.backend.apps import EXPRESS, FLASK
from tests.verify.tools import LENT, edited, found, needs, needs_packages, package, places

pytestmark = needs()
APP = "from flask import Flask\n\napp = Flask(__name__)\n"
FACTORY = "from flask import Flask\n\n\ndef create_app({}):\n    app = Flask(__name__)\n    return {}\n"
SERVER = "require('http').createServer().listen(0, '127.0.0.1');"
MODELS, NOT_RUN = "back/shop/models.py", [("unverified", "back/shop/main.py", 0)]


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ("slots = []", []),
        ("\nslots = nope()", [("blocker", MODELS, 2)]),
        ("import shop.gone", [("blocker", MODELS, 1)]),
        ("import a_package_that_is_not_installed", NOT_RUN),
        ("import os\nslots = os.environ['SLOTS']", NOT_RUN),
        ("import os\nURL = os.getenv('DATABASE_URL')\nslots = URL.split()", NOT_RUN),
        ("import os\nkey = os.getenv('KEY')\nif not key:\n    raise RuntimeError('no key')", NOT_RUN),
        ("raise AttributeError('SLOT_COUNT is not set')", [("blocker", MODELS, 1)]),
        ("raise ValueError('the title is not set')", [("blocker", MODELS, 1)]),
        ("print('SECRET_KEY is not set, using a default')\nslots = 1 / 0", [("blocker", MODELS, 2)]),
        ("import os\nslots = os.environ.get('SLOTS', '')[3]", [("blocker", MODELS, 2)]),
    ],
)
def test_a_python_backend(models, expected):
    fields = {"back/shop/main.py": f"from shop.models import slots\n{APP}", MODELS: models}
    assert places(found("start-up", fields)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"app.py": FACTORY.format("", "app")}, []),
        ({"app.py": FACTORY.format("", "app.nope")}, [("blocker", "app.py", 6)]),
        ({"app.py": FACTORY.format("config", "app")}, [("unverified", "app.py", 0)]),
        (
            {
                "app.py": FACTORY.format("config", "app"),
                "wsgi.py": "from app import create_app\nx = create_app(1)",
            },
            [],
        ),
        (edited(FLASK, ("CREATE TABLE", "CREATE TABEL")), [("blocker", "run.py", 5)]),
    ],
)
def test_an_app_factory_is_called(fields, expected):
    assert places(found("start-up", fields)) == expected


def test_a_backend_that_dies_half_a_second_after_it_listens(monkeypatch):
    monkeypatch.setattr(jobs, "WATCHED_SECONDS", 3)
    dying = """import os, socket, threading, time
def die():
    while socket.socket().connect_ex(("127.0.0.1", 8000)):
        time.sleep(0.05)
    time.sleep(0.5)
    os._exit(3)
threading.Thread(target=die).start()
"""
    [finding] = found("start-up", {"app.py": dying + APP})
    assert (finding.severity, "stops just after it starts" in finding.message) == ("blocker", True)


def test_a_lent_environment_takes_the_place_of_ours(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [finding] = found("start-up", {"app.py": APP}, lent=lent_from([tmp_path / "env"]))
    assert (finding.severity, finding.message) == (
        "unverified",
        f"flask is not installed in {tmp_path / 'env'}",
    )


@needs("node", "npm")
def test_a_node_backend():
    assert found("start-up", package(start="node out.js", build="cp s.js out.js") | {"s.js": SERVER}) == []
    assert places(found("start-up", package(dev="node s.js") | {"s.js": "nope();"})) == [
        ("blocker", "s.js", 1)
    ]
    assert found("start-up", package(start="node s.js") | {"s.js": ""})[0].severity == "unverified"


@needs("node", "npm")
def test_a_watcher_does_not_hide_a_late_crash(monkeypatch):
    monkeypatch.setattr(jobs, "WATCHED_SECONDS", 3)
    fields = package(dev="node --watch s.js") | {"s.js": f"{SERVER}\nsetTimeout(() => nope(), 500);"}
    assert places(found("start-up", fields)) == [("blocker", "s.js", 2)]


@needs_packages
def test_an_express_app_with_no_script_is_started_from_its_file():
    assert found("start-up", {"server.js": EXPRESS["server.js"]}, lent=LENT) == []
    assert places(found("start-up", {"server.js": EXPRESS["server.js"]})) == [("unverified", "server.js", 0)]
