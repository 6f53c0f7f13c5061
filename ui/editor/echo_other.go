//go:build !linux || wayland

package editor

import "fyne.io/fyne/v2"

// NewEcho gives nil: only X11 has one.
func NewEcho(fyne.Window) Echo { return nil }
