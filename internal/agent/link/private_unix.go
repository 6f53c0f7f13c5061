//go:build unix

package link

import (
	"fmt"
	"os"
	"syscall"
)

func shortTempDir() string { return "/tmp" }

// makePrivate refuses a folder that another user could have prepared, as is
// possible under /tmp, and closes our own to everyone else.
func makePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours: remove it, or set XDG_RUNTIME_DIR to one that is", dir)
	}
	return os.Chmod(dir, 0o700)
}
