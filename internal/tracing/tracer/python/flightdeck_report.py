"""Sends spans to the collector from a thread of its own. Spans that do not fit in the queue are counted and dropped."""

from __future__ import annotations

import _socket
import _thread
import atexit
import os
import sys
from time import sleep

ADDRESS = os.environ.get("FLIGHTDECK_HOPS_ADDRESS", "")
_TOKEN = os.environ.get("FLIGHTDECK_HOPS_TOKEN", "")
_MAX_QUEUED = 4 << 20
_BATCH_SECONDS = 0.025
_TIMEOUT_SECONDS = 10.0
_EXIT_TIMEOUT_SECONDS = 0.3

# These are taken before gevent or a debugger replaces them, so that the service does not see the reporter's thread.
_start_thread = getattr(_thread, "_original_start_new_thread", _thread.start_new_thread)
_new_lock = _thread.allocate_lock


class _Reporter:
    def __init__(self) -> None:
        self.queue: list[bytes] = []
        self.queued_bytes = self.dropped = 0
        self.started = False
        self.socket: _socket.socket | None = None
        self.guard, self.sending, self.idle = _new_lock(), _new_lock(), _new_lock()

    def add(self, record: bytes) -> None:
        with self.guard:
            if self.queued_bytes + len(record) > _MAX_QUEUED:
                self.dropped += 1
                return
            self.queue.append(record)
            self.queued_bytes += len(record)
            if not self.started:
                self.started = True
                _start_thread(self.run, ())
            elif self.idle.locked():
                self.idle.release()

    def run(self) -> None:
        sys.settrace(None)
        while self.idle.acquire():
            sleep(_BATCH_SECONDS)
            self.flush(_TIMEOUT_SECONDS)

    def flush(self, timeout: float) -> None:
        if not self.sending.acquire(timeout=timeout):
            return
        with self.guard:
            batch, reported_drops = self.queue, self.dropped
            self.queue, self.queued_bytes = [], 0
        delivered = bool(batch) and self.post(b"".join(batch), reported_drops, timeout)
        with self.guard:
            self.dropped += -reported_drops if delivered else len(batch)
        self.sending.release()

    def post(self, body: bytes, dropped: int, timeout: float) -> bool:
        host, _, port = ADDRESS.partition(":")
        head = f"POST /v1/hops HTTP/1.1\r\nHost: {host}\r\nFlightdeck-Token: {_TOKEN}\r\nFlightdeck-Dropped: {dropped}\r\n"
        try:
            fresh = self.socket is None
            connection = self.socket = self.socket or _socket.socket()
            connection.settimeout(timeout)
            if fresh:
                connection.connect((host, int(port)))
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            if connection.recv(4096).startswith(b"HTTP/1.1 200"):
                return True
        except OSError:
            pass
        if self.socket:
            self.socket.close()
        self.socket = None
        return False


_reporter = _Reporter()


def report(record: bytes) -> None:
    try:
        _reporter.add(record)
    except RuntimeError:  # no thread can start while Python shuts down
        pass


def _forked() -> None:
    global _reporter
    if _reporter.socket:
        _reporter.socket.close()
    _reporter = _Reporter()


atexit.register(lambda: _reporter.flush(_EXIT_TIMEOUT_SECONDS))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)
