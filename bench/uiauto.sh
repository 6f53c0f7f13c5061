#!/bin/sh
# What reading a GTK program's windows costs as they grow, and what the limits save.
exec go test ./internal/agent -run '^$' -bench 'WindowTree' -benchtime 1x
