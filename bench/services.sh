#!/usr/bin/env bash
# Measures typing and memory while 20 services run and one floods its log, beside the idle cockpit. It also measures how
# soon Flightdeck notices that a service is ready.
set -euo pipefail
exec bench/editor.sh services
