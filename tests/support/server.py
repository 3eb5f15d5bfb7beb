"""A real HTTP server on loopback, whose pages come from a function."""

import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CUT = object()
"""Answer with this to break the connection halfway through the body."""


@dataclass
class Asked:
    method: str
    target: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def pairs(self):
        text = self.body.decode("latin-1") if self.method == "POST" else urlsplit(self.target).query
        return parse_qsl(text, keep_blank_values=True)

    def get(self, name, default=""):
        return dict(self.pairs).get(name, default)


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location, **headers):
    return Answer("", 302, {"Location": location, **headers})


class Server:
    def __init__(self, answer, robots=None, host="127.0.0.1", tls=None):
        self.answer = answer
        self.robots = robots
        self.log = []
        self._server = ThreadingHTTPServer((host, 0), self._handler())
        self._server.socket.listen(128)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def asked(self, path):
        return [each for each in self.log if each.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _reply(self, asked):
        self.log.append(asked)
        if asked.path == "/robots.txt":
            reply = self.robots
        else:
            reply = None if asked.path == "/favicon.ico" else self.answer(asked)
        if reply is None:
            return Answer("Not found", 404)
        return Answer(reply) if isinstance(reply, str | bytes) else reply

    def _handler(self):
        reply_to = self._reply

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                reply = reply_to(Asked(self.command, self.path, headers, body))
                if reply is CUT:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n<table><tr>")
                    self.connection.shutdown(socket.SHUT_RDWR)
                    return
                data = reply.body.encode() if isinstance(reply.body, str) else reply.body
                self.send_response(reply.status)
                defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(data)}
                for name, value in (defaults | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        return Handler
