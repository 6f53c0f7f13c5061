#!/usr/bin/env bash
# Measures the terminal in a real window: its memory after 100 MB, keys beside a flood, and its cost while idle.
set -euo pipefail
exec bench/editor.sh terminal
