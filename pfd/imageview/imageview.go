// Package imageview shows PNG, JPEG and GIF files in tabs of the editor area.
package imageview

import (
	"context"
	"fmt"
	"image"
	"path/filepath"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// Add makes the editor area open image files in tabs of their own.
func Add(w *pfd.Window, docs *documents.Documents) {
	w.Editors.AddOpener(func(file string, _, _ int) bool {
		if !documents.IsImage(file) {
			return false
		}
		w.Editors.OpenTab(newTab(w, docs, w.Host.Abs(file)))
		return true
	})
}

// tab is the shell.Tab of an image file.
type tab struct {
	window *pfd.Window
	docs   *documents.Documents
	file   string

	picture *picture
	caption *ui.Label
	content fyne.CanvasObject
	loading ui.Request
}

func newTab(w *pfd.Window, docs *documents.Documents, file string) *tab {
	t := &tab{
		window: w, docs: docs, file: file, picture: newPicture(), caption: ui.NewLabel("", ui.Muted).Small().Stretch(),
	}
	t.caption.Align = fyne.TextAlignCenter
	t.content = ui.Inset(ui.Gap, ui.Gap, ui.Column(ui.Gap, ui.Grow(t.picture), t.caption))
	return t
}

// imageKey keeps the key of an image apart from those of other kinds of tab.
type imageKey string

func (t *tab) Key() any                              { return imageKey(t.file) }
func (t *tab) File() string                          { return t.file }
func (t *tab) Title() string                         { return filepath.Base(t.file) }
func (t *tab) Content(*shell.Pane) fyne.CanvasObject { return t.content }
func (t *tab) Beside(*shell.Pane) shell.Tab          { return newTab(t.window, t.docs, t.file) }

// Focus also reads the file again, so that going back to the tab shows what is on disk now.
func (t *tab) Focus(*shell.Pane) {
	t.window.Focus(t.picture)
	read := func(context.Context) (image.Image, error) { return t.docs.ReadImage(t.file) }
	ui.Load(t.window.Surface, &t.loading, read, func(decoded image.Image, err error) {
		t.picture.show(decoded)
		if err != nil {
			t.caption.Set(err.Error(), ui.Amber)
			return
		}
		size := decoded.Bounds().Size()
		t.caption.Set(fmt.Sprintf("%d × %d pixels", size.X, size.Y), ui.Muted)
	})
}
