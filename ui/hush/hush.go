// Package hush silences the standard logger until main starts. As it loads,
// Fyne logs a complaint about the C locale, which would otherwise precede the
// output of every subcommand on a server. Go loads this package first, because
// its path sorts before Fyne's and it needs nothing that Fyne does not.
package hush

import (
	"io"
	"log"
	"os"
)

func init() { log.SetOutput(io.Discard) }

// End lets the logger write again.
func End() { log.SetOutput(os.Stderr) }
