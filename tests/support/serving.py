"""Runs one of the command's own servers, or an application of a test."""

import socket
import subprocess
import threading
from contextlib import contextmanager

import uvicorn

from tests.conftest import DEEPWELL


@contextmanager
def running(*arguments):
    """Gives the address that the command prints first."""
    with subprocess.Popen(
        [DEEPWELL, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def serving(app):
    """Gives the address of an ASGI application that runs in a thread."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=0.1)
        )
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
