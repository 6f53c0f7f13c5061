package proc

import "golang.org/x/sys/unix"

// expectUTF8 has Backspace erase a whole character from a line that the terminal itself edits.
func expectUTF8(master int) {
	if settings, err := unix.IoctlGetTermios(master, unix.TIOCGETA); err == nil {
		settings.Iflag |= unix.IUTF8
		_ = unix.IoctlSetTermios(master, unix.TIOCSETA, settings)
	}
}
