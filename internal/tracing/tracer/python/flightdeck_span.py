"""One side of a call, the request that is being served, and redirects."""

from __future__ import annotations

import functools
import os
import re
from contextvars import ContextVar
from time import perf_counter_ns, time_ns
from typing import Any, Callable, Iterable

import flightdeck_execution
from flightdeck_report import report

_MAX_BODY = 16 << 10
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-")
_URL = re.compile(r"(https?)://(?:[^/?#]*@)?([^/?#]*)/?([^#]*)", re.IGNORECASE)
_REDIRECTS = os.environ.get("FLIGHTDECK_HOPS_REDIRECTS", "")

serving: ContextVar[Span | None] = ContextVar("flightdeck_serving", default=None)


class Body:
    """The start of a body, and its size."""

    kept = b""
    size = 0

    def add(self, chunk: object) -> None:
        if isinstance(chunk, (bytes, bytearray, memoryview)):
            if self.size < _MAX_BODY:
                self.kept = (self.kept + bytes(chunk[:_MAX_BODY]))[:_MAX_BODY]
            self.size += len(chunk)


class Span:
    status = 0
    asked = error = request_head = response_head = ""
    ended = body_ended = keeps_header = False
    calls: flightdeck_execution.Tree | None = None
    # These two are for a thread that a request has started: see flightdeck_threads.
    lent: Span | None = None
    used = False

    def __init__(self, kind: str, method: str, url: str, traceparent: str | None) -> None:
        self.start, self.began = time_ns(), perf_counter_ns()
        self.kind, self.method, self.url = kind, method, url
        self.request, self.response = Body(), Body()
        fresh = os.urandom(24).hex()
        self.trace, self.id, self.parent = fresh[:32], fresh[32:], "-"
        given = _TRACEPARENT.match(traceparent) if traceparent else None
        if kind == "s":
            if given:
                self.trace, self.parent = given.groups()
            return
        above = current()
        if above:
            self.trace, self.parent = above.trace, above.id
        # The service's own traceparent header is never changed. If the service made the header for this call, and did not
        # merely pass it on, the span takes its ids from the header.
        self.keeps_header = traceparent is not None
        if given and not (above and given[2] == above.parent):
            self.trace, self.id = given.groups()

    @property
    def traceparent(self) -> str:
        return f"00-{self.trace}-{self.id}-01"

    def serve(self) -> None:
        serving.set(self)
        self.calls = flightdeck_execution.record()

    def end(self, failure: BaseException | None = None) -> None:
        if self.ended:
            return
        self.ended = True
        if failure:
            self.error = f"{type(failure).__name__}: {failure}"
        texts = (self.method, self.url, self.asked, self.error, self.request_head, self.response_head)
        self._report(self.kind, texts, self.request, self.calls.finish() if self.calls else "")

    def end_body(self) -> None:
        """Reports the response's body, which a caller reads after the call has returned."""
        if not self.body_ended:
            self.body_ended = True
            self._report("e", ("",) * 6, Body(), "")

    def _report(self, kind: str, texts: Iterable[str], request: Body, calls: str) -> None:
        parts = [text.encode("utf-8", "replace") for text in texts] + [request.kept, self.response.kept, calls.encode("utf-8", "replace")]
        times = f"{self.start // 1000} {(perf_counter_ns() - self.began) // 1000}"
        lengths = " ".join([str(len(part)) for part in parts])
        line = f"{kind} {self.trace} {self.id} {self.parent} {self.status} {times} {request.size} {self.response.size} {lengths}\n"
        report(line.encode() + b"".join(parts))


def current() -> Span | None:
    """Gives the request for which a call is being made."""
    span = serving.get()
    if span is None or span.lent is None:
        return span
    stale, span.used = span.used and span.lent.ended, True
    return None if stale else span.lent


def text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def head_of(headers: Iterable[tuple[object, object]]) -> str:
    return "".join([f"{text(name)}: {text(value)}\n" for name, value in headers])


def redirected(url: str) -> str | None:
    """Gives the URL to call instead, if a redirect matches. The file of rules exists only while there are redirects."""
    parts = os.access(_REDIRECTS, os.R_OK) and _URL.match(url)
    if not parts:
        return None
    try:
        with open(_REDIRECTS, "rb", buffering=0) as file:
            rules = file.read().decode().splitlines()
    except OSError:
        return None
    plain = f"{parts[1].lower()}://{parts[2].lower()}/{parts[3]}"
    for rule in rules:
        prefix, _, target = rule.partition("\t")
        if plain.startswith(prefix):
            return f"{target}/{parts[3]}"
    return None


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a method with the decorated function, which gets the original method as its first argument."""

    def replace(function: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        def method(*args: Any, **named: Any) -> Any:
            return function(original, *args, **named)

        async def coroutine(*args: Any, **named: Any) -> Any:
            return await function(original, *args, **named)

        setattr(
            owner, name, functools.wraps(original)(coroutine if function.__code__.co_flags & flightdeck_execution.COROUTINE else method)
        )

    return replace
