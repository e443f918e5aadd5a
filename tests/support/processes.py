"""Child processes that keep a log and never outlive the process that started them."""

import functools
import random
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

HOST = "127.0.0.1"
# Below the ephemeral range, so that no outgoing connection takes the port of a service that is down for a moment.
PORTS = range(15_000, 32_000)
START_SECONDS = 90
LOG_TAIL = 4000

_ports = iter(random.SystemRandom().sample(PORTS, len(PORTS)))


class MissingServiceError(Exception):
    """This machine lacks what a service needs."""


def require_program(*names):
    """The path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    raise MissingServiceError(f"{' or '.join(names)} is not on PATH")


def free_port():
    """A port that is free on loopback and that no earlier call returned."""
    for port in _ports:
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
            return port
    raise RuntimeError("no free port")


def wait_for(condition, timeout=30, interval=0.05):
    """Call `condition` until it returns something true, and return that. Its exceptions pass through."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{getattr(condition, '__qualname__', condition)} gave {result!r} for {timeout} s")
        time.sleep(interval)
    return result


def fetch(url, data=None, headers=None, timeout=60):
    """The body of a 2xx answer. Anything else raises OSError. Proxies in the environment are ignored."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, data, headers or {}), timeout=timeout) as response:
        return response.read().decode()


def answers(url):
    try:
        fetch(url, timeout=2)
    except OSError:
        return False
    return True


@functools.cache
def _guard():
    """Leads a process group of its own, and kills it when our end of the pipe closes, even by SIGKILL."""
    script = "trap '' HUP; read -r line; kill -s KILL 0"
    return subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, process_group=0)


def guarded():
    """Arguments for `subprocess` that make the child, and its children, end when this process does."""
    return {"process_group": _guard().pid}


class Process:
    """A restartable child. `with` starts it and kills it. Its output, across restarts, is in `log`."""

    def __init__(self, command, directory, env=None):
        self.command = [str(part) for part in command]
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.env = env
        self._log_path = self.directory / f"{type(self).__name__.lower()}-{id(self):x}.log"
        self._child = None
        self._log_start = 0

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def ready(self):
        return True

    def start(self, wait=True):
        """Start on the same data and ports as before, and wait until ready. Does nothing to a running process."""
        if not self.running:
            with self._log_path.open("ab") as log:
                self._log_start = log.tell()
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                self._child = subprocess.Popen(self.command, cwd=self.directory, env=self.env, **streams, **guarded())
        if wait:
            self.wait_ready()
        return self

    def wait_ready(self, timeout=START_SECONDS):
        """If it exits or stays unready, kill it and raise with the end of its log."""
        try:
            wait_for(lambda: not self.running or self.ready(), timeout)
        except TimeoutError:
            self.kill()
        if not self.running:
            raise RuntimeError(f"{type(self).__name__} never became ready:\n{self.log[-LOG_TAIL:]}")

    @property
    def pid(self):
        return self._child.pid

    @property
    def running(self):
        return self._child is not None and self._child.poll() is None

    @property
    def log(self):
        return self._log_path.read_text(errors="replace")

    def logged_since_start(self, text):
        return text.encode() in self._log_path.read_bytes()[self._log_start :]

    def wait(self, timeout=60):
        """The exit code, once it exits by itself."""
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"still running after {timeout} s:\n{self.log[-LOG_TAIL:]}") from None

    def stop(self, timeout=60):
        """SIGTERM. Returns the exit code."""
        self._child.terminate()
        return self.wait(timeout)

    def kill(self):
        """SIGKILL."""
        if self.running:
            self._child.kill()
            self._child.wait()

    def freeze(self):
        self._child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._child.send_signal(signal.SIGCONT)
