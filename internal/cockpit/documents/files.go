package documents

import (
	"context"
	"fmt"
	"image"
	_ "image/gif"  // for ReadImage
	_ "image/jpeg" // for ReadImage
	_ "image/png"  // for ReadImage
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/git"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/internal/text/search"
)

// maxImagePixels bounds the memory of a decoded image at about 250 MB, however small its file is.
const maxImagePixels = 64_000_000

// Files lists the files of the workspace that are not ignored.
func (d *Documents) Files(ctx context.Context) []string { return search.Files(ctx, d.host.Root) }

// Exists reports whether a path names a file, and not a folder.
func (d *Documents) Exists(file string) bool {
	info, err := os.Stat(d.host.Abs(file))
	return err == nil && !info.IsDir()
}

// ChangesSinceCommit compares a file's text with the last commit. It finds no changes in a file that git does not track.
func (d *Documents) ChangesSinceCommit(ctx context.Context, file string, now text.Snapshot) []text.Hunk {
	file = d.host.Abs(file)
	return git.Changes(ctx, file, now, d.chosenCharset(file))
}

// UnusedName returns name if the workspace has no such file, and otherwise name with a number before its ending.
func (d *Documents) UnusedName(name string) string {
	ending := filepath.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	for n := 2; ; n++ {
		if _, err := os.Lstat(d.host.Abs(name)); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, ending)
	}
}

// Export writes a file that Flightdeck has produced, such as the picture of a map, and says so on the alert line.
func (d *Documents) Export(file string, content []byte) error {
	file = d.host.Abs(file)
	if err := store.Confine(d.host.Root, file); err != nil {
		return err
	}
	if err := store.Write(file, content); err != nil {
		return err
	}
	d.host.Alerts.Inform("Exported " + d.host.Rel(file))
	return nil
}

// IsImage reports whether a file's name ends as that of an image that ReadImage can read.
func IsImage(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif"}, strings.ToLower(filepath.Ext(file)))
}

// ReadImage decodes a PNG, JPEG or GIF file.
func (d *Documents) ReadImage(file string) (image.Image, error) {
	file = d.host.Abs(file)
	picture, err := decodeImage(file)
	if err != nil {
		return nil, host.Fail("unreadable_file", "%s cannot be shown as an image: %w", d.host.Rel(file), err)
	}
	return picture, nil
}

func decodeImage(file string) (image.Image, error) {
	source, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	config, _, err := image.DecodeConfig(source)
	if err != nil {
		return nil, err
	}
	if int64(config.Width)*int64(config.Height) > maxImagePixels {
		return nil, fmt.Errorf("%d by %d pixels is too large", config.Width, config.Height)
	}
	if _, err := source.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(source)
	return picture, err
}
