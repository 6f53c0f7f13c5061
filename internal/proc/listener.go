package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// AddressInUse reports whether listening failed because something else has the address.
func AddressInUse(err error) bool {
	const windowsInUse = syscall.Errno(10048) // WSAEADDRINUSE
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsInUse)
}

// Listener names the process that listens on a TCP port. The pid is 0 where that
// cannot be told: without /proc, or for another user's process.
func Listener(port int) (pid int, name string) {
	sockets := listeningSockets(port)
	if len(sockets) == 0 {
		return 0, ""
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); sockets[target] {
			dir := filepath.Dir(filepath.Dir(descriptor))
			command, _ := os.ReadFile(filepath.Join(dir, "comm"))
			pid, _ = strconv.Atoi(filepath.Base(dir))
			return pid, strings.TrimSpace(string(command))
		}
	}
	return 0, ""
}

func listeningSockets(port int) map[string]bool {
	const local, state, inode, listening = 1, 3, 9, "0A"
	sockets := map[string]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			row := strings.Fields(line)
			if len(row) > inode && row[state] == listening && strings.HasSuffix(row[local], fmt.Sprintf(":%04X", port)) {
				sockets["socket:["+row[inode]+"]"] = true
			}
		}
	}
	return sockets
}
