"""`hearthside web` as a process. Nothing is said, so the model's address is never called."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest

pytestmark = pytest.mark.slow


@contextmanager
def playground(folder, redirection=""):
    with socket.create_server(("127.0.0.1", 0)) as model:
        address = f"http://127.0.0.1:{model.getsockname()[1]}/v1"
        env = os.environ | {"OPENAI_API_KEY": "test", "OPENAI_BASE_URL": address, "CHAT_MODEL": "openai:chat"}
        command = ["sh", "-c", f'exec "$0" -m bot web --no-browser {redirection}', sys.executable]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, cwd=folder, env=env, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()


def next_link(process):
    return next(line.strip() for line in process.stdout if "/enter#" in line).split("#")


def status_of(address, code):
    return httpx2.post(address, json={"code": code}, trust_env=False, timeout=30).status_code


def test_two_run_on_the_same_data_and_stop_cleanly(tmp_path):
    with playground(tmp_path) as first:
        link = next_link(first)
        assert (status_of(*link), status_of(*link)) == (204, 401)
        print(file=first.stdin, flush=True)
        assert status_of(*next_link(first)) == 204
        with playground(tmp_path, "<&-") as second:  # with no stdin at all
            other = next_link(second)
            assert other[0] != link[0] and status_of(*other) == 204
            for process, how in ((first, signal.SIGINT), (second, signal.SIGTERM)):
                process.send_signal(how)
                assert process.wait(30) == 0 and "Traceback" not in process.stderr.read()
