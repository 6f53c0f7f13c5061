#!/bin/sh
# Measures how the time to read a GTK program's windows grows with their size, and how much the limits save.
exec go test ./internal/agent -run '^$' -bench 'WindowTree' -benchtime 1x
