// Package fonts bundles the editor's typeface, DejaVu Sans Mono, so that code
// looks the same on every machine. Its licence is beside this file.
package fonts

import (
	_ "embed" // for the licence

	"codeberg.org/go-fonts/dejavu/dejavusansmono"
)

// Mono is the monospace font, as a TrueType file.
func Mono() []byte { return dejavusansmono.TTF }

// License is the notice that must travel with the font.
//
//go:embed LICENSE
var License string
