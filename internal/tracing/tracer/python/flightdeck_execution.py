"""Records which of the service's own functions ran for a request, through sys.monitoring."""

from __future__ import annotations

import os
import sys
from contextvars import ContextVar
from types import CodeType
from typing import Any

_ROOT = os.environ.get("FLIGHTDECK_HOPS_ROOT", "")
_MAX_NODES = 2000
_MAX_CALLS = 100_000
# These tool ids are not reserved for a debugger, profiler or coverage tool.
_FREE_TOOLS = (4, 3)
_FUNCTION, _GENERATOR, COROUTINE, _ASYNC_GENERATOR = 0x02, 0x20, 0x80, 0x200

_monitoring: Any = getattr(sys, "monitoring", None)
_started = False
# Each function's name, file and line; empty for one that is not the service's own. Equal code objects may come from different files.
_sites: dict[tuple[str, CodeType], str] = {}


class _Call:
    __slots__ = ("tree", "caller", "code", "count", "callees")

    def __init__(self, tree: Tree, caller: _Call | None, code: CodeType | None) -> None:
        self.tree, self.caller, self.code, self.count = tree, caller, code, 0
        self.callees: dict[str, _Call] = {}


class Tree:
    def __init__(self) -> None:
        self.root = _Call(self, None, None)
        self.nodes = self.calls = 0
        self.open = True

    def finish(self) -> str:
        lines, cut, self.open = [], not self.open, False
        pending = [(0, site, call) for site, call in reversed(list(self.root.callees.items()))]
        while pending:
            depth, site, call = pending.pop()
            lines.append(f"{depth}\t{call.count}\t{site}\n")
            pending += [(depth + 1, site, callee) for site, callee in reversed(list(call.callees.items()))]
        return "".join(lines) + ("cut\n" if cut else "")


running: ContextVar[_Call | None] = ContextVar("flightdeck_running", default=None)


def _site(code: CodeType) -> str:
    site = _sites.get((code.co_filename, code))
    if site is None:
        file, site = os.path.realpath(code.co_filename), ""
        folders = file[len(_ROOT) :].split(os.sep)
        installed = "site-packages" in folders or "dist-packages" in folders or file.startswith(os.path.dirname(os.__file__) + os.sep)
        written = code.co_flags & _FUNCTION and code.co_name != "<genexpr>" and not code.co_filename.startswith("<")
        if file.startswith(_ROOT + os.sep) and written and not installed:
            site = f"{getattr(code, 'co_qualname', code.co_name).replace('.<locals>', '')}\t{file}\t{code.co_firstlineno}"
            _sites[code.co_filename, code] = site
    return site


def _enter(code: CodeType, _: int, times: int = 1) -> object:
    site = _site(code)
    if not site:
        return _monitoring.DISABLE
    caller = running.get()
    if caller is None or not caller.tree.open:
        return None
    tree, call = caller.tree, caller.callees.get(site)
    if call is None:
        call = caller.callees[site] = _Call(tree, caller, code)
        tree.nodes += 1
    call.count += times
    tree.calls += 1
    if tree.nodes >= _MAX_NODES or tree.calls >= _MAX_CALLS:
        tree.open = False
    if not code.co_flags & _ASYNC_GENERATOR:  # its yields cannot be told from its awaits
        running.set(call)
    return None


def _unwind(code: CodeType, _: int, __: object) -> None:
    call = running.get()
    if call is not None and call.code is code:
        running.set(call.caller)


def _return(code: CodeType, offset: int, value: object) -> object:
    _unwind(code, offset, value)
    return None if _site(code) else _monitoring.DISABLE


# A coroutine stays on the recorded stack while it waits, because its task has a context of its own. A generator shares
# the context of its consumer, so it leaves the stack at each yield and enters again when it resumes.
def _resume(code: CodeType, offset: int) -> object:
    return _enter(code, offset, 0) if code.co_flags & _GENERATOR else _monitoring.DISABLE


def _yield(code: CodeType, offset: int, value: object) -> object:
    return _return(code, offset, value) if code.co_flags & _GENERATOR else _monitoring.DISABLE


def record() -> Tree | None:
    """Starts recording for the request that this context serves."""
    global _started
    if not (_ROOT and _monitoring):
        return None
    if not _started:
        _started = True
        for tool in [tool for tool in _FREE_TOOLS if _monitoring.get_tool(tool) is None][:1]:
            _monitoring.use_tool_id(tool, "flightdeck")
            events = _monitoring.events
            callbacks = {events.PY_START: _enter, events.PY_RETURN: _return, events.PY_UNWIND: _unwind}
            callbacks.update({events.PY_RESUME: _resume, events.PY_YIELD: _yield})
            for event, callback in callbacks.items():
                _monitoring.register_callback(tool, event, callback)
            _monitoring.set_events(tool, sum(callbacks))
    tree = Tree()
    running.set(tree.root)
    return tree
