#!/usr/bin/env bash
# Typing and memory with 20 services up and one flooding its log, beside the idle
# cockpit; and how soon a service's readiness is noticed.
set -euo pipefail
exec bench/editor.sh services
