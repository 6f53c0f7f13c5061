"""Patches each HTTP library when the service imports it, so that the tracer loads no library that the service does not use."""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
from types import ModuleType
from typing import Any, Sequence

_PATCHES = {
    "http.server": "servers.http_server",
    "wsgiref.handlers": "servers.wsgiref",
    "gunicorn.app.base": "servers.gunicorn",
    "waitress.server": "servers.waitress",
    "uvicorn.config": "servers.uvicorn",
    "starlette.applications": "servers.starlette",
    "django.core.handlers.asgi": "servers.django",
    "http.client": "clients.http_client",
    "urllib.request": "clients.urllib_request",
    "requests.adapters": "clients.requests",
    "httpx": "clients.httpx",
    "opentelemetry.sdk.trace": "opentelemetry.sdk",
    "threading": "threads.threads",
    "concurrent.futures.thread": "threads.pools",
}


def _patch(module: ModuleType) -> None:
    try:
        part, function = _PATCHES[module.__name__].split(".")
        getattr(importlib.import_module("flightdeck_" + part), function)(module)
    except Exception as failure:
        print(f"Flightdeck cannot trace {module.__name__}: {failure!r}", file=sys.stderr)


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._loader
        if module.__spec__:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _patch(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        if name not in _PATCHES:
            return None
        for finder in sys.meta_path:
            spec: Any = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                found: importlib.machinery.ModuleSpec = spec
                spec.loader = _Loader(spec.loader)
                return found
        return None


def install() -> None:
    loaded = [sys.modules[name] for name in _PATCHES if name in sys.modules]
    sys.meta_path.insert(0, _Finder())
    for module in loaded:
        _patch(module)
