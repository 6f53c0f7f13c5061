"""Reports the spans of the service's own OpenTelemetry, such as those of a database or a queue, without touching its exporters."""

from __future__ import annotations

import contextlib
from typing import Any

from flightdeck_report import report
from flightdeck_span import around


def _report(span: Any) -> None:
    context, kind = span.get_span_context(), span.kind.value
    # An internal span, of kind 0, only connects its children to its parent.
    attributes = "".join(f"{key}: {' '.join(str(value).splitlines())}\n" for key, value in (span.attributes.items() if kind else ()))
    error = "" if span.status.is_ok else span.status.description or "failed"
    parts = [text.encode("utf-8", "replace") for text in ("", span.name, "", error, attributes, "", "", "", "")]
    ids = f"{context.trace_id:032x} {context.span_id:016x} {span.parent.span_id if span.parent else 0:016x}"
    times = f"{span.start_time // 1000} {max(span.end_time - span.start_time, 0) // 1000}"
    lengths = " ".join(str(len(part)) for part in parts)
    report(f"o {ids} {kind + 1} {times} 0 0 {lengths}\n".encode() + b"".join(parts))


def sdk(module: Any) -> None:
    @around(module.Span, "end")
    def _(end: Any, span: Any, *args: Any, **named: Any) -> None:
        had_ended = span.end_time is not None
        end(span, *args, **named)
        if not had_ended:
            with contextlib.suppress(Exception):  # the span is then not shown
                _report(span)
