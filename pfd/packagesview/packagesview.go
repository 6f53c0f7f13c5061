// Package packagesview is the Packages tab, which lists the solution's NuGet packages and searches the feeds.
package packagesview

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/packages"
	"flightdeck/internal/dotnet/nuget"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

// typingPause keeps each letter from starting a search of the feeds.
const typingPause = 400 * time.Millisecond

// view keeps the tabs in view up to date, and gives the commands their arguments.
type view struct {
	*pfd.Window
	model *packages.Packages
	// refreshing is true while a listing that the view has asked for is under way.
	refreshing bool
}

// Add adds the Packages tab and its commands to the PFD.
func Add(w *pfd.Window, model *packages.Packages) {
	v := &view{Window: w, model: model}
	v.addCommands()
	ui.Watch(w.Surface, model.Topic, func(packages.State) { v.follow() })
	ui.Watch(w.Surface, w.Host.Trust.Topic, func(bool) { v.follow() })
	w.Editors.OnShow(func(*shell.Pane) { v.follow() })
}

// follow draws the tabs in view, and has the packages listed again if the projects have changed.
func (v *view) follow() {
	state, shown := v.model.Get(), false
	for _, pane := range v.Editors.Panes() {
		if t, is := pane.Current().(*tab); is {
			shown = true
			t.draw()
		}
	}
	if !shown || state.Current || v.refreshing || !v.Host.Trust.Get() {
		return
	}
	v.refreshing = true
	v.Host.Go(func(ctx context.Context) error {
		err := v.Host.Commands.Run(ctx, "packages.refresh", nil)
		v.Post(func() {
			v.refreshing = false
			if err == nil {
				v.follow()
			}
		})
		return err
	})
}

func (v *view) open() {
	v.Raise()
	v.Editors.OpenTab(v.newTab())
}

// tab is the shell.Tab of the packages.
type tab struct {
	*view

	content               fyne.CanvasObject
	query                 *ui.Entry
	list                  *ui.RowList[row]
	status                *ui.Label
	prerelease, updateAll *ui.Button

	found     []nuget.Found
	searchErr error
	searching bool
	search    ui.Request
	// withPrereleases is the choice that the last search was made with.
	withPrereleases bool
}

func (v *view) newTab() *tab {
	const gap = 6
	t := &tab{view: v, query: ui.NewEntry("Search the feeds"), status: ui.NewLabel("", ui.Muted).Small().Stretch()}
	t.list = ui.NewRowList(v.Surface, "", row.cells)
	t.list.OnActivateItem(t.offer)
	t.list.SetActions(t.actions)
	t.list.SetTip(row.tip)
	t.query.OnChanged = func(string) { t.find() }
	t.query.OnKey = func(key fyne.KeyName) bool {
		return slices.Contains([]fyne.KeyName{fyne.KeyUp, fyne.KeyDown, fyne.KeyReturn, fyne.KeyEnter}, key) && t.list.HandleKey(key)
	}
	t.prerelease = ui.NewButton(v.Surface, "", func() { v.Commands.Run("packages.prerelease") })
	t.updateAll = ui.NewButton(v.Surface, "Update All", v.updateAll)
	refresh := ui.NewButton(v.Surface, "Refresh", func() { v.Commands.Run("packages.refresh") })
	status := ui.NewTappable(t.status, func() {})
	status.Surface, status.Tip = v.Surface, func() string { return t.status.Text }
	bar := ui.Row(gap, ui.Grow(t.query), ui.Middle(t.prerelease), ui.Middle(refresh), ui.Middle(t.updateAll))
	t.content = ui.Column(0, ui.Inset(ui.Gap, gap, bar), ui.Sized(0, ui.RowHeight, ui.Inset(ui.Gap, 0, status)),
		ui.NewFill(ui.Border), ui.Grow(t.list.Content))
	return t
}

// tabKey is the key of every tab of this kind.
type tabKey struct{}

func (*tab) Key() any                                { return tabKey{} }
func (*tab) Title() string                           { return "Packages" }
func (t *tab) Content(*shell.Pane) fyne.CanvasObject { return t.content }
func (t *tab) Beside(*shell.Pane) shell.Tab          { return t.newTab() }
func (t *tab) Focus(*shell.Pane)                     { t.view.Focus(t.query) }

// find searches the feeds for what is typed.
func (t *tab) find() {
	words := strings.TrimSpace(t.query.Text)
	t.search.Cancel()
	t.found, t.searchErr, t.searching, t.withPrereleases = nil, nil, words != "", t.model.Get().Prerelease
	t.list.Unselect()
	t.draw()
	if !t.searching {
		return
	}
	ui.LoadAfter(t.Surface, &t.search, typingPause, func(ctx context.Context) ([]nuget.Found, error) {
		return t.model.Search(ctx, words)
	}, func(found []nuget.Found, err error) {
		t.found, t.searchErr, t.searching = found, err, false
		t.draw()
	})
}

func (t *tab) draw() {
	state := t.model.Get()
	if state.Prerelease != t.withPrereleases {
		t.find()
		return
	}
	var selected row
	if i := t.list.Selected(); i >= 0 {
		selected = t.list.Items()[i]
	}
	rows := rowsOf(state.Packages, t.query.Text, t.found)
	t.list.SetItems(rows)
	if i := slices.IndexFunc(rows, selected.same); i >= 0 {
		t.list.Mark(i)
	} else if len(rows) > 0 {
		t.list.Mark(1) // below the first heading
	}
	if label := map[bool]string{true: "Prereleases: On", false: "Prereleases: Off"}[state.Prerelease]; label != t.prerelease.Text {
		t.prerelease.Text = label
		t.content.Refresh()
	}
	t.updateAll.SetEnabled(len(state.Updates()) > 0)
	t.status.Set(t.statusOf(state))
}

func (t *tab) statusOf(state packages.State) (string, ui.Tone) {
	switch {
	case !t.Host.Trust.Get():
		return "Listing packages runs the projects' code, so it waits until this folder is trusted.", ui.Amber
	case t.searchErr != nil:
		return ui.Sentence(t.searchErr.Error()), ui.Amber
	case t.searching:
		return "Searching the feeds…", ui.Cyan
	case state.Doing != "":
		return state.Doing + "…", ui.Cyan
	case state.Problem != "":
		return "This list may be incomplete: " + state.Problem, ui.Amber
	case t.query.Text != "" && len(t.list.Items()) == 0:
		return "No feed has such a package.", ui.Muted
	case !state.Current:
		return "", ui.Muted
	case len(state.Packages) == 0:
		return "The solution has no packages. Search the feeds to add one.", ui.Muted
	}
	vulnerable := len(slices.DeleteFunc(slices.Clone(state.Packages), func(p nuget.Package) bool { return p.Severity() == "" }))
	return ui.Count(len(state.Updates()), "package is", "packages are") + " outdated. The feeds report " +
		ui.Count(vulnerable, "vulnerable package.", "vulnerable packages."), ui.Muted
}
