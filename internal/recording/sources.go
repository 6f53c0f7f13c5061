package recording

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
)

// Source is a file that the program was built from. Checksum is the compiler's hash of its bytes, in hexadecimal.
type Source struct{ Path, Checksum string }

// IsOnDisk reports whether the file still has that content. A checkout on another system may have other line ends.
func (s Source) IsOnDisk() bool {
	content, err := store.Read(s.Path)
	if err != nil {
		return false
	}
	plain := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	for _, text := range [][]byte{content, plain, bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))} {
		newer, older := sha256.Sum256(text), sha1.Sum(text)
		if strings.EqualFold(s.Checksum, hex.EncodeToString(newer[:])) || strings.EqualFold(s.Checksum, hex.EncodeToString(older[:])) {
			return true
		}
	}
	return s.Checksum == ""
}

// rebased gives the place under a root of a file in the tape's workspace. A saved recording comes from elsewhere, so no
// path in it may lead out of the root.
func (t *Tape) rebased(file, root string) string {
	slashed := strings.NewReplacer(`\`, "/").Replace
	for _, old := range []string{t.about.Root, store.Resolve(root)} {
		if rest, within := strings.CutPrefix(slashed(file), strings.TrimSuffix(slashed(old), "/")+"/"); within && filepath.IsLocal(rest) {
			return filepath.Join(root, rest)
		}
	}
	return filepath.Join(root, "(elsewhere)", filepath.Base(filepath.Join("/", slashed(file))))
}

// FindRoot gives the first of some folders, or of those around them, that holds the tape's source. It gives "" if none does.
func (t *Tape) FindRoot(folders ...string) string {
	for _, text := range t.maps {
		m, err := readModule(text)
		if err != nil || len(m.Files) == 0 {
			continue
		}
		for _, folder := range folders {
			for inner := ""; folder != inner; inner, folder = folder, filepath.Dir(folder) {
				if _, err := os.Stat(t.rebased(m.Files[0].Path, folder)); err == nil {
					return folder
				}
			}
		}
	}
	return ""
}
