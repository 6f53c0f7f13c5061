// Package fonts bundles the editor's typeface, DejaVu Sans Mono, so that code
// looks the same on every machine. Its licence is beside this file.
package fonts

import "codeberg.org/go-fonts/dejavu/dejavusansmono"

// Mono is the monospace font, as a TrueType file.
func Mono() []byte { return dejavusansmono.TTF }
