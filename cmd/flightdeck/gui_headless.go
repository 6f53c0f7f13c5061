//go:build headless

package main

import (
	"context"
	"errors"

	"flightdeck/internal/cockpit"
)

func openWindows(context.Context, cockpit.Options) error {
	return errors.New("this is the headless build, which has no windows: use a subcommand such as `flightdeck mcp`, " +
		"or install the full build")
}
