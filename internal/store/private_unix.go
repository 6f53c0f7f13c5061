//go:build unix

package store

import (
	"fmt"
	"os"
	"syscall"
)

// MakePrivate closes one of our folders to every other user. It refuses a folder that another user could have prepared,
// which is possible under /tmp.
func MakePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours: remove it, or set XDG_RUNTIME_DIR to one that is", dir)
	}
	if info.Mode().Perm() == 0o700 { // setting the mode needlessly would wake whatever watches the folder
		return nil
	}
	return os.Chmod(dir, 0o700)
}
