"""Starts Flightdeck's tracer, and then the sitecustomize that this one hides."""

import importlib.machinery
import importlib.util
import os
import sys


def _trace() -> None:
    try:
        if os.environ.get("FLIGHTDECK_HOPS_TOKEN") and sys.version_info[:2] >= (3, 8):
            importlib.import_module("flightdeck_tracer").install()
    except Exception as failure:
        print("Flightdeck cannot trace this process:", failure, file=sys.stderr)


def _run_hidden() -> None:
    others = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, "flightdeck_tracer.py"))]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


_trace()
_run_hidden()
