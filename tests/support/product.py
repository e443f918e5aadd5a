"""The installed `lavr` command, run as a user runs it."""

import os
import subprocess
import sysconfig
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import HOST, Process, answers, fetch, free_port, guarded

LAVR = Path(sysconfig.get_path("scripts"), "lavr")


def _environment(extra):
    """Ours, without the developer's own LAVR_* settings."""
    return {name: value for name, value in os.environ.items() if not name.startswith("LAVR_")} | (extra or {})


def lavr(*args, input="", env=None, cwd=None, timeout=120):
    """Run to the end and return the completed process, with text output. Any exit code is returned, not raised."""
    options = {"input": input, "env": _environment(env), "cwd": cwd, "timeout": timeout}
    return subprocess.run([LAVR, *map(str, args)], capture_output=True, encoding="utf-8", **options, **guarded())


class Worker(Process):
    """`lavr run ARGS` on a free port, in `directory`. It is ready when /readyz says so."""

    def __init__(self, directory, *args, env=None, command="run"):
        address = f"{HOST}:{free_port()}"
        super().__init__([LAVR, command, *args, "--listen", address], directory, _environment(env))
        self.url = f"http://{address}"

    def ready(self):
        return answers(f"{self.url}/readyz")

    def get(self, path):
        return fetch(self.url + path)

    def metric(self, name, **labels):
        """The sum of the samples on /metrics that have this name and these labels."""
        families = text_string_to_metric_families(self.get("/metrics"))
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())
