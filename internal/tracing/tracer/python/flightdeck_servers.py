"""Traces http.server and the servers built on it, WSGI servers and ASGI servers."""

from __future__ import annotations

from typing import Any, Callable, Iterator

from flightdeck_span import Span, around, head_of, serving, text

_MAX_HEAD = 64 << 10

_server_traced = False


class _Tap:
    """Stands in for a handler's rfile or wfile, and records the bytes that pass through while a request is open."""

    span: Span | None = None
    head: bytes | None = None

    def __init__(self, file: Any) -> None:
        self.file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readline, b"")

    def _read(self, data: bytes) -> bytes:
        if self.span:
            self.span.request.add(data)
        return data

    def read(self, *args: Any, **named: Any) -> bytes:
        return self._read(self.file.read(*args, **named))

    def read1(self, *args: Any, **named: Any) -> bytes:
        return self._read(self.file.read1(*args, **named))

    def readline(self, *args: Any, **named: Any) -> bytes:
        return self._read(self.file.readline(*args, **named))

    def readinto(self, buffer: Any) -> Any:
        count = self.file.readinto(buffer)
        self._read(bytes(buffer[: count or 0]))
        return count

    def write(self, data: Any) -> Any:
        written, span = self.file.write(data), self.span
        if span and self.head is None:
            span.response.add(data)
        elif span and self.head is not None:
            head, complete, body = (self.head + bytes(data)).partition(b"\r\n\r\n")
            self.head = head
            if complete or len(head) > _MAX_HEAD:
                span.status = int(head[9:12]) if head[9:12].isdigit() else 0
                span.response_head, self.head = text(head), b"" if span.status == 100 else None
                span.response.add(body)
        return written


def _end_request(failure: BaseException | None = None) -> None:
    span = serving.get()
    if span and not span.lent:
        span.end(failure)
        serving.set(None)


def http_server(module: Any) -> None:
    handler_type = module.BaseHTTPRequestHandler

    @around(handler_type, "parse_request")
    def _(parse: Any, handler: Any) -> Any:
        _end_request()
        if not isinstance(handler.rfile, _Tap):
            handler.rfile = _Tap(handler.rfile)
        if not isinstance(handler.wfile, _Tap):
            handler.wfile = _Tap(handler.wfile)
        handler.rfile.span = handler.wfile.span = None
        if not parse(handler):
            return False
        headers = handler.headers
        scheme = "https" if hasattr(handler.request, "cipher") else "http"
        origin = f"{scheme}://{headers.get('Host', '')}" if handler.path.startswith("/") else ""
        span = Span("s", handler.command, origin + handler.path, headers.get("traceparent"))
        span.request_head = head_of(headers.raw_items())
        handler.rfile.span = handler.wfile.span = span
        handler.wfile.head = b""
        span.serve()
        return True

    # Both methods end the span, because a subclass may override either one.
    around(handler_type, "handle_one_request")(_then_end)
    around(handler_type, "finish")(_then_end)


def _then_end(method: Any, *args: Any) -> Any:
    try:
        return method(*args)
    except BaseException as failure:
        _end_request(failure)
        raise
    finally:
        _end_request()


def wsgiref(module: Any) -> None:
    around(module.BaseHandler, "run")(_then_end)


class _Answer:
    """A WSGI application's body, which ends the span when the server closes it."""

    def __init__(self, body: Any, span: Span) -> None:
        self.body, self.span = body, span

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.body:
            self.span.response.add(chunk)
            yield chunk

    def close(self) -> None:
        try:
            if hasattr(self.body, "close"):
                self.body.close()
        finally:
            self.span.end()
            serving.set(None)


def _wsgi(application: Any) -> Callable[..., Any]:
    def traced(environ: Any, start_response: Any) -> Any:
        path = environ.get("RAW_URI") or environ.get("REQUEST_URI") or environ.get("PATH_INFO", "")
        url = f"{environ.get('wsgi.url_scheme')}://{environ.get('HTTP_HOST', '')}{path}"
        span = Span("s", environ.get("REQUEST_METHOD", ""), url, environ.get("HTTP_TRACEPARENT"))
        headers = [
            (key.replace("HTTP_", "", 1).replace("_", "-"), environ[key]) for key in environ if key.startswith(("HTTP_", "CONTENT_"))
        ]
        span.request_head = head_of(headers)
        environ["wsgi.input"] = tap = _Tap(environ["wsgi.input"])
        tap.span = span

        def start(status: str, headers: Any, *rest: Any, **named: Any) -> Any:
            write = start_response(status, headers, *rest, **named)
            span.status, span.response_head = int(status[:3]) if status[:3].isdigit() else 0, head_of(headers)
            return write

        span.serve()
        try:
            body = application(environ, start)
        except BaseException as failure:
            _end_request(failure)
            raise
        # A server frames a list or a file differently from any other body, so these are returned unwrapped.
        if not hasattr(body, "__len__") and type(body) is not environ.get("wsgi.file_wrapper"):
            return _Answer(body, span)
        for chunk in body if isinstance(body, (list, tuple)) else ():
            span.response.add(chunk)
        _end_request()
        return body

    return traced


def gunicorn(module: Any) -> None:
    @around(module.BaseApplication, "wsgi")
    def _(load: Any, server: Any) -> Any:
        asynchronous = any(name in server.cfg.worker_class_str.lower() for name in ("uvicorn", "aiohttp", "tornado", "asgi"))
        return load(server) if asynchronous else _wsgi(load(server))


def waitress(module: Any) -> None:
    @around(module.BaseWSGIServer, "__init__")
    def _(initialise: Any, server: Any, *args: Any, **named: Any) -> None:
        initialise(server, *args, **named)
        server.application = _wsgi(server.application)


async def _asgi(application: Any, scope: Any, receive: Any, send: Any) -> Any:
    if scope.get("type") != "http":
        return await application(scope, receive, send)
    headers = dict(scope["headers"])
    path, query = text(scope.get("raw_path") or scope["path"]).partition("?")[0], text(scope.get("query_string", b""))
    url = f"{scope.get('scheme', 'http')}://{text(headers.get(b'host', ''))}{path}{'?' + query if query else ''}"
    span = Span("s", scope["method"], url, text(headers.get(b"traceparent", "")))
    span.request_head = head_of(scope["headers"])

    async def received() -> Any:
        message = await receive()
        span.request.add(message.get("body"))
        return message

    async def sent(message: Any) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": list(message.get("headers", ()))}
            span.status, span.response_head = int(message["status"]), head_of(message["headers"])
        span.response.add(message.get("body"))
        await send(message)

    span.serve()
    try:
        return await application(scope, received, sent)
    except BaseException as failure:
        span.end(failure)
        raise
    finally:
        span.end()
        serving.set(None)


def uvicorn(module: Any) -> None:
    @around(module.Config, "load")
    def _(load: Any, config: Any) -> None:
        global _server_traced
        load(config)
        application, _server_traced = config.loaded_app, True

        async def traced(scope: Any, receive: Any, send: Any) -> Any:
            return await _asgi(application, scope, receive, send)

        config.loaded_app = traced


async def _framework(call: Any, application: Any, scope: Any, receive: Any, send: Any) -> Any:
    """Traces the outermost application, for ASGI servers other than uvicorn."""
    if _server_traced or "flightdeck.traced" in scope:
        return await call(application, scope, receive, send)
    scope["flightdeck.traced"] = True
    return await _asgi(lambda *args: call(application, *args), scope, receive, send)


def starlette(module: Any) -> None:
    around(module.Starlette, "__call__")(_framework)


def django(module: Any) -> None:
    around(module.ASGIHandler, "__call__")(_framework)
