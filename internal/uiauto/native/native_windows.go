package native

import (
	"context"

	"flightdeck/internal/uiauto"
	"flightdeck/internal/uiauto/uia"
	"flightdeck/internal/uiauto/win32"
)

type desktop struct {
	*win32.Screen
	pid int
}

// Open reaches a process on this desktop.
func Open(pid int) (uiauto.Desktop, error) { return desktop{win32.Open(pid), pid}, nil }

func (d desktop) Roots(ctx context.Context) ([]uiauto.Node, error) {
	windows, err := d.Windows()
	if err != nil {
		return nil, err
	}
	return uia.Roots(ctx, d.pid, windows)
}

func (desktop) Close() {}

// Examine says what the tools have and lack here.
func Examine(context.Context) []Finding {
	tree := Finding{treeFinding, "UI Automation; not verified, since Wine lacks it and it has not been run on Windows", ""}
	if err := uia.Available(); err != nil {
		tree.Detail, tree.Fix = err.Error()+", so agents get only screenshots, coordinates and keys",
			"run on Windows 10 or later"
	}
	return []Finding{{screenFinding, "Win32 capture and input; verified under Wine, not on Windows", ""}, tree}
}
