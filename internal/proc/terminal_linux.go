package proc

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// expectUTF8 has Backspace erase a whole character from a line that the terminal itself edits.
func expectUTF8(master int) {
	if settings, err := unix.IoctlGetTermios(master, unix.TCGETS); err == nil {
		settings.Iflag |= unix.IUTF8
		_ = unix.IoctlSetTermios(master, unix.TCSETS, settings)
	}
}

// Appetite reports whether a process now waits in a read of the terminal, and whether the terminal has been set to pass
// on single keys, as it is by a program that polls for them.
func (t *Terminal) Appetite() (reading, singleKeys bool) {
	t.control(func(master int) {
		settings, err := unix.IoctlGetTermios(master, unix.TCGETS)
		singleKeys = err == nil && settings.Lflag&unix.ICANON == 0
		device, err := unix.Open(t.device, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		defer func() { _ = unix.Close(device) }()
		// Linux lets one reader in at a time, so even a read of nothing is refused while another read waits.
		_, err = unix.Read(device, nil)
		reading = errors.Is(err, unix.EAGAIN)
	})
	return reading, singleKeys
}

// Folder gives the child's working folder, or "" if that is not known.
func (t *Terminal) Folder() string {
	folder, _ := os.Readlink("/proc/" + strconv.Itoa(t.Pid()) + "/cwd")
	return folder
}
