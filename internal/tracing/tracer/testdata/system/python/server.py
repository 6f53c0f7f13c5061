from __future__ import annotations

import contextlib
import http.client
import os
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import Any, Iterable

PIECES = [bytes([48 + i]) * 65536 for i in range(48)]
POOL = ThreadPoolExecutor(2)


def even() -> bytes:
    return b"python "


def odd() -> bytes:
    return b"PYTHON "


def sign(number: int) -> bytes:
    rest = number % 2
    return even() if rest == 0 else odd()


def forward(route: bytes) -> Any:
    first, body = route.split(b"\n", 1)
    client, url, *header = first.decode().split(" ")
    if client == "urllib":
        return urllib.request.urlopen(urllib.request.Request(url, body, dict(zip(["traceparent"], header)))).read()  # step into the library
    if client == "pool":
        return POOL.submit(forward, route.replace(b"pool", b"urllib", 1)).result()
    if client == "http.client":
        connection = (http.client.HTTPSConnection if url.startswith("https") else http.client.HTTPConnection)(url.split("/")[2])
        connection.request("POST", "/" + url.split("/", 3)[3], body)
        with contextlib.suppress(TypeError):  # as urllib3 1 does
            connection.getresponse(**{"buffering": True})
        return connection.getresponse().read()
    return import_module(client).post(url, **{"data" if client == "requests" else "content": body}).content


def handle(target: str, body: bytes) -> Iterable[bytes]:
    path, _, number = target.partition("?id=")
    if path == "/relay":
        told = forward(body) if body else b""
        name = sign(int(number))  # step from here
        return [name + told]
    return iter(PIECES) if path == "/stream" else [body if path == "/echo" else os.environ["PRELOADED"].encode()]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        pieces = list(handle(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        self.send_response_only(200)
        self.send_header("Content-Length", str(sum(map(len, pieces))))
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    do_GET = do_POST


def wsgi(environ: Any, start_response: Any) -> Iterable[bytes]:
    start_response("200 OK", [])
    return handle(environ["RAW_URI"], environ["wsgi.input"].read())


async def asgi(scope: Any, receive: Any, send: Any) -> None:
    body, more = b"", True
    while more:
        message = await receive()
        body, more = body + message["body"], message["more_body"]
    told = b""
    if body.startswith(b"async "):
        first, rest = body.split(b"\n", 1)
        async with import_module("httpx").AsyncClient(verify=False) as client:
            body, told = b"", (await client.post(first.decode().split(" ")[1], content=rest)).content
    await send({"type": "http.response.start", "status": 200})
    for piece in handle(scope["path"] + "?" * bool(scope["query_string"]) + scope["query_string"].decode(), body):
        await send({"type": "http.response.body", "body": piece, "more_body": True})
    await send({"type": "http.response.body", "body": told})


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
