package terminals

import (
	"os"
	"path/filepath"

	"flightdeck/internal/store"
	"flightdeck/internal/terminal"
	"flightdeck/profiles"
)

// LinkAt gives the web page or the existing file that the text at a place names. The file's path is absolute.
func (t *Terminals) LinkAt(one *Terminal, frame *terminal.Frame, at terminal.Place) (link terminal.Link, found bool) {
	folders := []string{frame.Folder, one.folder, t.host.Root}
	if session := one.session.Load(); session != nil && !one.Ended() {
		folders = append([]string{session.Folder()}, folders...)
	}
	for _, link := range frame.Links(at) {
		if link.Address != "" {
			return link, true
		}
		for _, folder := range folders {
			file := store.ExpandHome(link.File)
			if !filepath.IsAbs(file) {
				file = filepath.Join(folder, file)
			}
			if !filepath.IsAbs(file) || isShare(file) && !store.Within(t.host.Root, file) {
				continue
			}
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				link.File = filepath.Clean(file)
				return link, true
			}
		}
	}
	return terminal.Link{}, false
}

// isShare reports whether Windows would look for a path on another machine, and so send it the person's credentials.
func isShare(path string) bool { return len(filepath.VolumeName(path)) > len("C:") }

// OpenPage opens the web page of a link that the person has clicked.
func (*Terminals) OpenPage(link terminal.Link) error { return profiles.OpenPage(link.Address) }
