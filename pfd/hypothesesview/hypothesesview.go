// Package hypothesesview is the Hypotheses panel, which lists guesses about a bug with the evidence for each.
package hypothesesview

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/hypotheses"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

const (
	hypothesesTitle = "Hypotheses"
	// evidenceRedraw keeps counts readable while a probe is hit in a loop.
	evidenceRedraw = 200 * time.Millisecond
	statusWidth    = 68
)

var statusTones = map[ledger.Status]ui.Tone{ledger.Open: ui.Cyan, ledger.Rejected: ui.Muted, ledger.Confirmed: ui.Green}

// hypothesesPanel lists each hypothesis with its probes, and under those their samples.
type hypothesesPanel struct {
	*pfd.Window
	model *hypotheses.Hypotheses
	docs  *documents.Documents

	list    *ui.List
	all     []hypotheses.Hypothesis
	rows    []hypothesisRow
	empty   fyne.CanvasObject
	verdict *fyne.Container
}

type hypothesisRow struct {
	hypothesis hypotheses.Hypothesis
	probe      int // -1 on the hypothesis's own row
	cells      []ui.Cell
}

// Add adds the Hypotheses panel to the PFD, and the probes to its editors.
func Add(w *pfd.Window, model *hypotheses.Hypotheses, docs *documents.Documents) {
	p := &hypothesesPanel{Window: w, model: model, docs: docs}
	p.list = ui.NewList(func() int { return len(p.rows) }, func(i int) []ui.Cell { return p.rows[i].cells })
	p.list.OnActivate, p.list.OnKey, p.list.Surface, p.list.Tip = p.activate, p.key, w.Surface, p.tip
	_, p.empty = ui.Notice("Write down a guess, give it a probe, and each debug run tests it")
	p.addCommands()
	p.verdict = ui.Row(6, w.CommandButton("Probe", "hypothesis.addProbe"), w.CommandButton("Verdict", "hypothesis.verdict"))
	w.Bottom.Add(shell.Panel{
		Tab: ui.Tab{
			Title: hypothesesTitle, Content: container.NewStack(p.empty, p.list),
			Tools: ui.Row(6, ui.Grow(), p.verdict, w.CommandButton("New", "hypothesis.add")),
			Focus: func() {
				w.Focus(p.list)
				p.list.Select(p.list.Selected())
			},
		},
		Command: ui.Command{ID: "view.hypotheses", Title: "View: Hypotheses", Keys: []string{"Ctrl+Shift+Y"}},
	})
	ui.WatchSlowly(w.Surface, model.Revision, evidenceRedraw, func(int) { p.draw(model.List()) })
}

func (p *hypothesesPanel) draw(all []hypotheses.Hypothesis) {
	if len(all) == 0 && len(p.all) == 0 && !p.verdict.Visible() {
		return
	}
	p.all, p.rows = all, nil
	marks, open := map[string][]editor.Decoration{}, 0
	for _, h := range all {
		p.addRows(h)
		if h.Status != ledger.Open {
			continue
		}
		open++
		for _, probe := range h.Probes {
			file := p.Host.Abs(probe.File)
			marks[file] = append(marks[file], probeMark(h, probe))
		}
	}
	p.Editors.Decorations.Set("probes", marks)
	badge := ""
	if open > 0 {
		badge = strconv.Itoa(open)
	}
	p.Bottom.SetBadge(hypothesesTitle, badge, ui.Muted)
	ui.SetVisible(p.empty, len(all) == 0)
	if p.verdict.Visible() != (len(all) > 0) {
		ui.SetVisible(p.verdict, len(all) > 0)
		p.Bottom.Tools.Refresh()
	}
	p.list.Refresh()
}

func (p *hypothesesPanel) addRows(h hypotheses.Hypothesis) {
	add := func(probe int, cells ...ui.Cell) { p.rows = append(p.rows, hypothesisRow{h, probe, cells}) }
	indent, ink := ui.Cell{Width: statusWidth}, ui.Ink
	if h.Status == ledger.Rejected {
		ink = ui.Muted
	}
	add(-1, ui.Cell{
		Text: string(h.Status), Tone: statusTones[h.Status], Width: statusWidth,
	}, ui.Cell{Text: h.Text, Tone: ink, Grow: true},
		ui.Cell{Text: tally(h.Evidence, len(h.Probes)), Tone: evidenceTone(h.Evidence)})
	for i, probe := range h.Probes {
		own := ui.Cell{Tone: evidenceTone(probe.Evidence)}
		if len(h.Probes) > 1 {
			own.Text = tally(probe.Evidence, 1)
		}
		add(i, indent, ui.Cell{Text: ui.ShortPlace(probe.File, probe.Line), Tone: ui.Muted},
			ui.Cell{Text: probe.Condition, Tone: ink, Mono: true, Grow: true}, own)
		if probe.Problem != "" {
			add(i, indent, ui.Cell{Text: probe.Problem, Tone: ui.Amber, Grow: true})
		}
		for _, sample := range probe.Evidence.Samples {
			if len(sample.Values) > 0 && h.Status != ledger.Rejected && (sample.Matched || probe.Evidence.Matches == 0) {
				add(i, indent, ui.Cell{Text: "  " + sampleText(probe, sample), Tone: ui.Muted, Mono: true, Grow: true})
			}
		}
	}
}

func tally(e ledger.Evidence, probes int) string {
	switch {
	case probes == 0:
		return "no probe"
	case e.Hits == 0:
		return "no hits"
	case e.LastRun == e.Count:
		return fmt.Sprintf("%d of %d matched", e.Matches, e.Hits)
	}
	return fmt.Sprintf("%d of %d matched; last run %d of %d", e.Matches, e.Hits, e.LastRun.Matches, e.LastRun.Hits)
}

func evidenceTone(e ledger.Evidence) ui.Tone {
	if e.Matches > 0 {
		return ui.Amber
	}
	return ui.Muted
}

func sampleText(probe hypotheses.Probe, sample ledger.Sample) string {
	values := make([]string, len(probe.Watch))
	for i, watch := range probe.Watch {
		values[i] = watch + " = " + sample.Values[watch]
	}
	return strings.Join(values, ", ")
}

func probeMark(h hypotheses.Hypothesis, probe hypotheses.Probe) editor.Decoration {
	mark := editor.Decoration{Line: probe.Line, Mark: editor.MarkDiamond, Color: ui.Cyan}
	lines := []string{h.Text, probe.Condition, tally(probe.Evidence, 1), probe.Problem}
	for _, sample := range probe.Evidence.Samples {
		lines = append(lines, sampleText(probe, sample))
	}
	mark.Tip = strings.Join(strings.FieldsFunc(strings.Join(lines, "\n"), func(r rune) bool { return r == '\n' }), "\n")
	if probe.Evidence.Hits > 0 {
		mark.Note = fmt.Sprintf("%d of %d matched", probe.Evidence.Matches, probe.Evidence.Hits)
		mark.Color = evidenceTone(probe.Evidence)
	} else if probe.Problem != "" {
		mark.Note, mark.Color = probe.Problem, ui.Amber
	}
	return mark
}

func (p *hypothesesPanel) tip(i int) string {
	var texts []string
	for _, cell := range p.rows[i].cells {
		texts = append(texts, cell.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "  "))
}

func (p *hypothesesPanel) activate(i int) {
	if row := p.rows[i]; row.probe >= 0 {
		probe := row.hypothesis.Probes[row.probe]
		p.Editors.Open(probe.File, probe.Line, 1)
	}
}
