"""Traces http.client, which urllib and requests are built on, and httpx."""

from __future__ import annotations

import copy
import functools
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any, AsyncIterator, Iterator

from flightdeck_report import ADDRESS
from flightdeck_span import Span, around, head_of, redirected, text

# The original URL of a call that the tracer has redirected in a library above http.client, while that call is under way.
_asked: ContextVar[str] = ContextVar("flightdeck_asked", default="")


@contextmanager
def _asking(url: str) -> Iterator[None]:
    token = _asked.set(url)
    try:
        yield
    finally:
        _asked.reset(token)


class _Call:
    """A request of http.client, from its first line until its response."""

    span: Span | None = None
    traceparent: str | None = None

    def __init__(self, method: str, url: str, asked: str) -> None:
        self.method, self.url, self.asked = method, url, asked
        self.headers: list[tuple[object, object]] = []


def _origin(connection: Any) -> str:
    host, port = (connection._tunnel_host, connection._tunnel_port) if connection._tunnel_host else (connection.host, connection.port)
    return f"{'https' if connection.default_port == 443 else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def _aim(connection: Any, path: str) -> tuple[str, str, str]:
    """Points a connection at a redirect's target, or back at its own host. Gives the path, the URL and the original URL."""
    if not path.startswith("/"):  # through a proxy
        return path, path, _asked.get()
    now, own = (connection.host, connection.port), connection.__dict__
    if "_flightdeck_home" in own:
        connection.host, connection.port = own.pop("_flightdeck_home")
        del own["connect"]
    url, asked = _origin(connection) + path, _asked.get()
    moved = not asked and not connection._tunnel_host and redirected(url)
    if moved:
        scheme, _, rest = moved.partition("://")
        address, _, rest = rest.partition("/")
        own["_flightdeck_home"] = connection.host, connection.port
        own["connect"] = functools.partial(_connect, connection, scheme == "https")
        port = "" if address.rpartition(":")[2].isdigit() else ":443" if scheme == "https" else ":80"
        connection.host, connection.port = connection._get_hostport(address + port, None)
        path, url, asked = "/" + rest, moved, url
    if now != (connection.host, connection.port) and connection.sock:
        connection.sock.close()
        connection.sock = None
    return path, url, asked


def _connect(connection: Any, secure: bool) -> None:
    """Connects with the scheme of a redirect's target, whichever scheme the connection was made for."""
    if secure == (connection.default_port == 443):
        type(connection).connect(connection)
        return
    import_module("http.client").HTTPConnection.connect(connection)
    if secure:
        connection.sock = import_module("ssl").create_default_context().wrap_socket(connection.sock, server_hostname=connection.host)


def http_client(module: Any) -> None:
    connection_type, response_type = module.HTTPConnection, module.HTTPResponse

    @around(connection_type, "putrequest")
    def _(put: Any, connection: Any, method: str, url: str, *args: Any, **named: Any) -> Any:
        path, full, asked = _aim(connection, url or "/")
        connection._flightdeck = None if f"//{ADDRESS}/" in full else _Call(method, full, asked)
        return put(connection, method, path, *args, **named)

    put_header = connection_type.putheader

    @around(connection_type, "putheader")
    def _(put: Any, connection: Any, header: Any, *values: Any) -> Any:
        call = getattr(connection, "_flightdeck", None)
        if call and values and text(header).lower() == "traceparent":
            call.traceparent = text(values[0])
            return None
        if call:
            call.headers += [(header, value) for value in values]
        return put(connection, header, *values)

    @around(connection_type, "endheaders")
    def _(end: Any, connection: Any, *args: Any, **named: Any) -> Any:
        call = getattr(connection, "_flightdeck", None)
        if not call:
            return end(connection, *args, **named)
        span = call.span = Span("c", call.method, call.url, call.traceparent)
        traceparent = call.traceparent if span.keeps_header else span.traceparent
        put_header(connection, "traceparent", traceparent)
        span.asked, span.request_head = call.asked, head_of([*call.headers, ("traceparent", traceparent)])
        call.headers = None  # the next send holds these headers, and is not part of the body
        with _Failing(span):
            return end(connection, *args, **named)

    @around(connection_type, "send")
    def _(send: Any, connection: Any, data: Any) -> Any:
        call = getattr(connection, "_flightdeck", None)
        if call and call.span and call.headers is None:
            call.headers = []
        elif call and call.span:
            call.span.request.add(data)
        return send(connection, data)

    @around(connection_type, "getresponse")
    def _(get: Any, connection: Any, *args: Any, **named: Any) -> Any:
        call = getattr(connection, "_flightdeck", None)
        if not call or not call.span or args or named:  # urllib3 1 first tries an argument that is refused
            return get(connection, *args, **named)
        span, connection._flightdeck = call.span, None
        with _Failing(span):
            response = get(connection, *args, **named)
        span.status, span.response_head = response.status, head_of(response.headers.raw_items())
        span.end()
        response._flightdeck = span
        return response

    def reading(read: Any, response: Any, *args: Any, **named: Any) -> Any:
        data, span = read(response, *args, **named), getattr(response, "_flightdeck", None)
        if span:
            span.response.add(data)
            if response.isclosed():
                span.end_body()
        return data

    around(response_type, "read")(reading)
    around(response_type, "read1")(reading)


class _Failing:
    """Ends a span if what it encloses fails."""

    def __init__(self, span: Span) -> None:
        self.span = span

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> None:
        if failure:
            self.span.end(failure)


def urllib_request(module: Any) -> None:
    @around(module.OpenerDirector, "open")
    def _(open_url: Any, opener: Any, fullurl: Any, *args: Any, **named: Any) -> Any:
        url = getattr(fullurl, "full_url", fullurl)
        moved = isinstance(url, str) and redirected(url)
        if not moved:
            return open_url(opener, fullurl, *args, **named)
        request = module.Request(url) if isinstance(fullurl, str) else copy.copy(fullurl)
        request.full_url = moved
        request.unredirected_hdrs = {name: value for name, value in request.unredirected_hdrs.items() if name != "Host"}
        with _asking(url):
            return open_url(opener, request, *args, **named)


def requests(module: Any) -> None:
    @around(module.HTTPAdapter, "send")
    def _(send: Any, adapter: Any, request: Any, *args: Any, **named: Any) -> Any:
        url, moved = request.url, redirected(request.url)
        if not moved:
            return send(adapter, request, *args, **named)
        request = request.copy()
        request.url = moved
        with _asking(url):
            return send(adapter, request, *args, **{**named, "proxies": {}} if "proxies" in named else named)


def httpx(module: Any) -> None:
    def begin(request: Any) -> tuple[Span, Any]:
        url = str(request.url)
        moved = redirected(url)
        span = Span("c", request.method, moved or url, request.headers.get("traceparent"))
        # The request is copied by hand, because copy.copy leaves out its stream.
        original, request = request, object.__new__(type(request))
        request.__dict__.update(original.__dict__)
        request.headers = request.headers.copy()
        if moved:
            span.asked, request.url = url, module.URL(moved)
            request.headers["Host"] = text(request.url.netloc)
        if not span.keeps_header:
            request.headers["traceparent"] = span.traceparent
        span.request_head = head_of(request.headers.raw)
        span.request.add(getattr(request, "_content", None))
        return span, request

    def answered(span: Span, response: Any) -> Any:
        span.status, span.response_head = response.status_code, head_of(response.headers.raw)
        span.end()
        response.stream = stream_type(response.stream, span)
        return response

    stream_type = type("Stream", (_Stream, module.SyncByteStream, module.AsyncByteStream), {})

    @around(module.HTTPTransport, "handle_request")
    def _(handle: Any, transport: Any, request: Any) -> Any:
        span, request = begin(request)
        with _Failing(span):
            return answered(span, handle(transport, request))

    @around(module.AsyncHTTPTransport, "handle_async_request")
    async def _(handle: Any, transport: Any, request: Any) -> Any:
        span, request = begin(request)
        with _Failing(span):
            return answered(span, await handle(transport, request))


class _Stream:
    """The body of one of httpx's responses."""

    def __init__(self, stream: Any, span: Span) -> None:
        self.stream, self.span = stream, span

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self.stream:
            self.span.response.add(chunk)
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self.stream:
            self.span.response.add(chunk)
            yield chunk

    def close(self) -> None:
        self.span.end_body()
        self.stream.close()

    async def aclose(self) -> None:
        self.span.end_body()
        await self.stream.aclose()
