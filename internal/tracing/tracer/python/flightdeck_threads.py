"""Carries the request that is being served into the threads that work for it."""

from __future__ import annotations

from typing import Any, Callable

from flightdeck_execution import running
from flightdeck_span import Span, around, serving


def _carried(work: Callable[..., Any], span: Span | None) -> Callable[..., Any]:
    call = running.get()

    def run(*args: Any, **named: Any) -> Any:
        serving.set(span)
        running.set(call)
        return work(*args, **named)

    return run


def threads(module: Any) -> None:
    @around(module.Thread, "start")
    def _(start: Any, thread: Any) -> Any:
        span = serving.get()
        if span:
            # The thread may go on to serve other requests. So once this request is over, only the thread's first call is
            # attributed to it.
            loan = Span("s", "", "", None)
            loan.lent = span.lent or span
            thread.run = _carried(thread.run, loan)
        return start(thread)


def pools(module: Any) -> None:
    @around(module.ThreadPoolExecutor, "submit")
    def _(submit: Any, pool: Any, work: Any, /, *args: Any, **named: Any) -> Any:
        shares_memory = type(pool).__name__ != "InterpreterPoolExecutor"
        return submit(pool, _carried(work, serving.get()) if shares_memory else work, *args, **named)
