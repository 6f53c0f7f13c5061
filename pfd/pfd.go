// Package pfd is the tactical window: toolbar, explorer, editor, flow map,
// bottom panel and alert line. Each part is built in a file of its own.
package pfd

import (
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/ui"
)

// The first extents of the side panels, as they suit a 1280 by 720 window.
const (
	explorerWidth = 210
	flowWidth     = 370
	bottomHeight  = 230
	tabBarHeight  = 32
)

// view is the window's content, and what its parts share.
type view struct {
	*ui.Deck
	continued atomic.Pointer[time.Time] // when F5 last continued a program
	editors   *editorArea
	bottom    *ui.Tabs

	explorerSplit, flowSplit, bottomSplit *ui.Split

	built    []func() // run once all parts exist
	tabShown []func() // run when a bottom tab is chosen
}

// New builds the PFD.
func New(d *ui.Deck) fyne.CanvasObject {
	v := &view{Deck: d, bottom: ui.NewTabs()}
	v.editors = v.newEditorArea()
	for _, tab := range []ui.Tab{v.newProblemsTab(), v.newOutputTab(), v.newDebugTab(), v.newHypothesesTab()} {
		v.bottom.Append(tab)
	}
	bottomBar := ui.Sized(0, tabBarHeight, ui.Row(0, v.bottom.Strip, ui.Grow(), ui.Inset(ui.Gap/2, 0, v.bottom.Tools)))
	bottom := ui.On(ui.Panel, ui.Column(0, bottomBar, ui.NewFill(ui.Border), ui.Grow(v.bottom.Pages)))
	v.bottomSplit = ui.NewSplit(v.editors.content(), ui.Bottom, bottomHeight, bottom)
	v.flowSplit = ui.NewSplit(v.bottomSplit, ui.Right, flowWidth, v.newFlowPane())
	v.explorerSplit = ui.NewSplit(v.flowSplit, ui.Left, explorerWidth, ui.On(ui.Panel, v.newExplorer()))
	v.bottom.OnSelected = func(string) {
		v.bottomSplit.ShowPanel(true)
		runAll(v.tabShown)
	}
	v.addViewCommands()
	runAll(v.built)
	return ui.Column(0, v.newToolbar(), ui.NewFill(ui.Border), ui.Grow(v.explorerSplit), ui.NewFill(ui.Border), v.newAlertLine())
}

func (v *view) newToolbar() fyne.CanvasObject {
	bar := ui.Row(ui.Gap, v.Nameplate("PFD"), v.newSwitcher(), ui.Grow(v.newRunControls()), v.newAnnunciator(), v.MenuButton())
	return ui.On(ui.Panel, ui.Sized(0, ui.BarHeight, ui.Inset(ui.Gap, 0, bar)))
}

func runAll(steps []func()) {
	for _, step := range steps {
		step()
	}
}
