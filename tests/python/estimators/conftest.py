import subprocess
import sys
import textwrap

import pytest


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.filterwarnings("error::askance.AskanceWarning"), append=False)


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new process, in the test's own folder, and returns what it printed."""

    def run(script, returncode=0):
        command = [sys.executable, "-c", textwrap.dedent(script)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == returncode, done.stdout + done.stderr
        return done.stdout

    return run
