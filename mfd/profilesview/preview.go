package profilesview

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/host"
	"flightdeck/profiles"
	"flightdeck/ui"
)

// previewDelay lets the person finish a word before MSBuild is asked for the preview.
const previewDelay = 150 * time.Millisecond

// profilePreview shows the exact process that the form's profile would start.
type profilePreview struct {
	page    *profilesPage
	content fyne.CanvasObject
	list    *ui.List
	rows    [][]ui.Cell
	request ui.Request
	of      string // the profile that the rows belong to
}

func (p *profilesPage) newPreview() *profilePreview {
	v := &profilePreview{page: p}
	v.list = ui.NewList(func() int { return len(v.rows) }, func(i int) []ui.Cell { return v.rows[i] })
	v.list.Surface, v.list.Tip = p.Surface, func(i int) string { return v.rows[i][1].Text }
	v.list.OnActivate = func(i int) {
		ui.Copy(v.rows[i][1].Text)
		p.Host.Alerts.Inform("Copied: " + v.rows[i][1].Text)
	}
	v.content = ui.Column(0, ui.Inset(2*ui.Gap, ui.Gap, ui.NewHeading("What it starts")),
		ui.Grow(ui.Inset(ui.Gap, 0, v.list)))
	return v
}

// refresh computes the preview again. It does nothing while the page is hidden, because it may start MSBuild.
func (v *profilePreview) refresh() {
	draft := v.page.draft()
	profile, err := draft.base.Edited(draft.form)
	if v.page.Pages.Selected() != profilesTitle || err != nil {
		return
	}
	if v.of != draft.base.ID {
		v.of, v.rows = draft.base.ID, nil
		v.add("", ui.Muted, "Asking MSBuild…")
	}
	ui.LoadAfter(v.page.Surface, &v.request, previewDelay, func(ctx context.Context) (*profiles.Plan, error) {
		return v.page.runner.Preview(ctx, profile)
	}, v.show)
}

func (v *profilePreview) show(plan *profiles.Plan, err error) {
	v.rows = nil
	if host.Code(err) == host.CodeUntrusted { // the alert line asks for trust
		v.add("", ui.Muted, "Not known until MSBuild may run.")
		return
	}
	if err != nil {
		v.add("Unknown", ui.Amber, v.wrap(err.Error())...)
		return
	}
	line := plan.CommandLine()
	v.add("Command", ui.Ink, line[0])
	for i, arg := range line[1:] {
		v.add(map[bool]string{true: "Arguments"}[i == 0], ui.Ink, profiles.JoinArgs([]string{arg}))
	}
	v.add("Folder", ui.Ink, plan.Dir)
	v.add("Environment", ui.Ink, profiles.EnvLines(plan.Env)...)
	v.add("", ui.Muted, "and the rest of Flightdeck's own environment")
	for _, warning := range plan.Warnings {
		v.add("Note", ui.Amber, v.wrap(warning)...)
	}
}

// wrap breaks a message into rows, because the end of a message says what to do and must not be cut off.
func (v *profilePreview) wrap(message string) []string {
	return ui.Wrap(message, max(v.list.Size().Width-captionWidth-4*ui.Gap, 2*captionWidth), ui.TextSize, fyne.TextStyle{})
}

// add lists lines under one caption. Lines in the tone Ink belong to the process itself, and get the code font.
func (v *profilePreview) add(caption string, tone ui.Tone, lines ...string) {
	for _, line := range lines {
		v.rows = append(v.rows, []ui.Cell{
			{Text: caption, Tone: ui.Muted, Width: captionWidth}, {
				Text: line, Tone: tone, Mono: tone == ui.Ink, Grow: true,
			},
		})
		caption = ""
	}
	v.list.Refresh()
}
