//go:build !linux || wayland

package editor

import "fyne.io/fyne/v2"

// NewEcho gives nil, because only X11 has an Echo.
func NewEcho(fyne.Window) Echo { return nil }
