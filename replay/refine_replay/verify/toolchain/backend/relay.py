"""Runs inside the sandbox, where it starts the backend and passes requests on to it. It uses only the standard library.

Each line of JSON on standard input calls a method of `Relay`, and is answered with one line.
"""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_LOG = Path("/tmp/backend.log")
_MOST_READ = 1 << 20
_SQLITE = b"SQLite format 3\0"


class Relay:
    def start(self, command: list[str], empty: bool) -> dict[str, Any]:
        """With `empty`, the app's SQLite files are removed first."""
        removed = [path for path in _files() if _is_sqlite(path)] if empty else []
        for path in removed:
            for ending in ("", "-wal", "-shm", "-journal"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
        self._logged = 0
        with _LOG.open("ab") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while not (listening := _listening()) and self._process.poll() is None:
            time.sleep(0.05)
        self._host, self._port = listening[0] if listening else ("", 0)
        return {"port": self._port, "removed": len(removed), **self._state()}

    def watch(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and _listening():
            time.sleep(0.05)
        return self._state()

    def send(
        self, method: str, path: str, headers: dict[str, str], body: str, seconds: float
    ) -> dict[str, Any]:
        """The status is 0 if the connection was dropped, and None if no answer came in time."""
        answer: dict[str, Any] = {"status": 0, "headers": [], "body": ""}
        unreachable = _failures("Ip", "OutNoRoutes") + _failures("Udp", "NoPorts")
        refused = _failures("Tcp", "AttemptFails")
        connection = http.client.HTTPConnection(self._host, self._port, timeout=seconds)
        try:
            connection.request(method, path, body.encode() or None, headers)
            response = connection.getresponse()
            text = response.read(_MOST_READ).decode("utf-8", "replace")
            answer = {"status": response.status, "headers": response.getheaders(), "body": text}
        except TimeoutError:
            answer["status"] = None
        except (OSError, http.client.HTTPException):
            pass
        finally:
            connection.close()
        if not answer["status"] or answer["status"] >= 400:
            self._await_log()
        # The kernel's counters show an attempt to reach a server even where the app hides the error.
        reached_out = _failures("Ip", "OutNoRoutes") + _failures("Udp", "NoPorts") > unreachable
        reached_out |= bool(_failures("Tcp", "AttemptFails") if answer["status"] else refused)
        return {**answer, "reached_out": reached_out, **self._state()}

    def stored(self, marks: list[str]) -> dict[str, bool]:
        """Whether a file holds one of the texts, and whether SQLite has a transaction that is still open."""
        files = [path for path in _files() if "log" not in path.name.split(".")[-1] and path.suffix != ".pyc"]
        return {
            "on_disk": any(mark.encode() in held for held in map(Path.read_bytes, files) for mark in marks),
            "uncommitted": any(path.name.endswith("-journal") and path.stat().st_size for path in files),
        }

    def _await_log(self) -> None:
        """A server answers first and logs the error afterwards."""
        size = -1
        for _ in range(10):
            if size == (size := _LOG.stat().st_size):
                return
            time.sleep(0.15)

    def _state(self) -> dict[str, Any]:
        if not (is_up := bool(_listening())):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
        with _LOG.open("rb") as log:
            log.seek(max(self._logged, _LOG.stat().st_size - _MOST_READ))
            text, self._logged = log.read().decode("utf-8", "replace"), log.tell()
        return {"is_up": is_up, "exit_status": self._process.poll(), "log": text}


def _listening() -> list[tuple[str, int]]:
    """The sandbox has a network of its own, so any listening socket (state 0A) in it is the app's."""
    found = []
    for table, family in (("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)):
        with suppress(FileNotFoundError):
            for row in map(str.split, Path("/proc/net", table).read_text().splitlines()):
                if row[3] == "0A":
                    address, port = row[1].split(":")
                    words = (int(address[at : at + 8], 16) for at in range(0, len(address), 8))
                    packed = b"".join(word.to_bytes(4, sys.byteorder) for word in words)
                    found.append(
                        (socket.inet_ntop(family, packed) if any(packed) else "127.0.0.1", int(port, 16))
                    )
    return sorted(found, key=lambda place: place[1])


def _failures(protocol: str, counter: str) -> int:
    rows = [row.split() for row in Path("/proc/net/snmp").read_text().splitlines()]
    names, counts = [row for row in rows if row[0] == f"{protocol}:"]
    return int(counts[names.index(counter)])


def _files() -> Iterator[Path]:
    """The copy and /tmp are the only places that the app can write to."""
    for root in ("/app", "/tmp"):
        for folder, folders, names in os.walk(root):
            is_ours = os.stat(folder).st_dev == os.stat(root).st_dev
            folders[:] = [name for name in folders if is_ours and name != "node_modules"]
            paths = (Path(folder, name) for name in names if is_ours)
            yield from (path for path in paths if path.is_file() and not os.path.ismount(path))


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


if __name__ == "__main__":
    relay = Relay()
    for line in sys.stdin:
        method, arguments = json.loads(line)
        print(json.dumps(getattr(relay, method)(**arguments)), flush=True)
