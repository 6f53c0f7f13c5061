//go:build !windows && !darwin

package trash

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"flightdeck/internal/store"
)

// longestName leaves room for a number and ".trashinfo" within the 255 bytes of a file's name.
const longestName = 200

// move follows the freedesktop.org specification. A file is only ever renamed, so one on another volume than the home
// folder goes into that volume's own trash.
func move(path string) error {
	path = filepath.Join(store.Resolve(filepath.Dir(path)), filepath.Base(path))
	err := moveInto(filepath.Join(filepath.Dir(store.DataDir()), "Trash"), path, path)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	top := volumeOf(path)
	can := filepath.Join(top, ".Trash-"+strconv.Itoa(os.Getuid()))
	// Anyone may write to the top of a volume such as /tmp, and could have put a link there.
	_ = os.Mkdir(can, 0o700)
	if info, err := os.Lstat(can); err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("the volume %s has no trash folder of yours", top)
	}
	return moveInto(can, path, strings.TrimPrefix(path[len(top):], "/"))
}

// moveInto notes origin as the place that the file goes back to.
func moveInto(can, path, origin string) error {
	files, notes := filepath.Join(can, "files"), filepath.Join(can, "info")
	if err := errors.Join(os.MkdirAll(files, 0o700), os.MkdirAll(notes, 0o700)); err != nil {
		return err
	}
	base := filepath.Base(path)
	base = strings.ToValidUTF8(base[:min(len(base), longestName)], "_")
	for name, n := base, 2; ; name, n = fmt.Sprint(base, ".", n), n+1 {
		if _, err := os.Lstat(filepath.Join(files, name)); err == nil {
			continue
		}
		// Creating the note is what reserves the name.
		note, err := os.OpenFile(filepath.Join(notes, name+".trashinfo"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(note, "[Trash Info]\nPath=%s\nDeletionDate=%s\n",
			(&url.URL{Path: origin}).EscapedPath(), time.Now().Format("2006-01-02T15:04:05"))
		err = errors.Join(err, note.Close())
		if err == nil {
			err = os.Rename(path, filepath.Join(files, name))
		}
		if err != nil {
			_ = os.Remove(note.Name())
		}
		return err
	}
}

// volumeOf finds the outermost folder that is on the same device as the folder of path.
func volumeOf(path string) string {
	device := func(dir string) (stat syscall.Stat_t) {
		_ = syscall.Stat(dir, &stat) // a folder that cannot be read counts as another volume
		return stat
	}
	top := filepath.Dir(path)
	for top != "/" && device(filepath.Dir(top)).Dev == device(top).Dev {
		top = filepath.Dir(top)
	}
	return top
}
