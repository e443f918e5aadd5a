import os
import re
import subprocess
from pathlib import Path

from tests.support.product import LAVR

ROOT = Path(__file__).parents[2]


def test_every_command_of_the_guide_exits_as_it_says(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "guide.md").read_text(), re.DOTALL)
    commands = "".join(blocks).splitlines()
    assert len(commands) >= 8
    for command in commands:
        environment = {"PATH": f"{LAVR.parent}{os.pathsep}{os.defpath}"}
        result = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == int(command.partition("# exits")[2] or 0), command + result.stdout + result.stderr
