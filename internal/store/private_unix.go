//go:build unix

package store

import (
	"fmt"
	"os"
	"syscall"
)

// MakePrivate refuses a folder that another user could have prepared, as is
// possible under /tmp, and closes our own to everyone else.
func MakePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours: remove it, or set XDG_RUNTIME_DIR to one that is", dir)
	}
	if info.Mode().Perm() == 0o700 { // a change of mode would wake whoever watches the folder
		return nil
	}
	return os.Chmod(dir, 0o700)
}
