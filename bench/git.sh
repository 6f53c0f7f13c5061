#!/usr/bin/env bash
# Measures typing in a repository of 100,000 files while git's status is read without a pause, beside the idle cockpit.
set -euo pipefail
exec bench/editor.sh git
