//go:build !linux && !windows

package native

import (
	"context"
	"runtime"

	"flightdeck/internal/uiauto"
)

const lacking = "Flightdeck cannot capture or operate windows on " + runtime.GOOS +
	": it has X11 and AT-SPI for Linux, and UI Automation for Windows"

// Open says what is missing.
func Open(int) (uiauto.Desktop, error) {
	return nil, uiauto.Fail(uiauto.CodeUnavailable, "%s. Ask the person to work the program, and wait for its stops", lacking)
}

// Examine says what is missing.
func Examine(context.Context) []Finding {
	const fix = "use Linux or Windows for the ui_* tools; the debugger's own do not need them"
	return []Finding{{screenFinding, lacking, fix}, {treeFinding, "no accessibility tree is read on " + runtime.GOOS, fix}}
}
