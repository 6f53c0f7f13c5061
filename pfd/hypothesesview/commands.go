package hypothesesview

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/hypotheses"
	"flightdeck/internal/cockpit/hypotheses/ledger"
	"flightdeck/ui"
)

func (p *hypothesesPanel) addCommands() {
	on := func(act func(hypotheses.Hypothesis)) func() { return func() { p.choose(act) } }
	p.Prompt("hypothesis.add", p.add)
	p.Add(
		ui.Command{
			ID: "hypothesis.addProbe", Title: "Hypotheses: Add a Probe at the Cursor", Keys: []string{"Ctrl+Alt+J"},
			Run: on(p.addProbe),
		},
		ui.Command{ID: "hypothesis.verdict", Title: "Hypotheses: Confirm, Reject or Change", Run: on(p.offer)},
	)
}

// choose calls act with the selected hypothesis, or with the only one. Otherwise it asks which one is meant.
func (p *hypothesesPanel) choose(act func(hypotheses.Hypothesis)) {
	p.draw(p.model.List())
	if i := p.list.Selected(); i >= 0 && p.Canvas().Focused() == p.list {
		act(p.rows[i].hypothesis)
		return
	}
	if len(p.all) == 1 {
		act(p.all[0])
		return
	}
	var items []ui.Item
	for _, h := range p.all {
		items = append(items, ui.Item{Label: h.Text, Hint: string(h.Status), Run: func() { act(h) }})
	}
	p.Pick(ui.Picker{
		Placeholder: "Which hypothesis?", Items: items, Selected: len(items) - 1, Empty: "There is no hypothesis yet",
	})
}

// invoke runs a command of the model, and shows the panel where its effect appears.
func (p *hypothesesPanel) invoke(name string, arguments any) {
	p.Bottom.Select(hypothesesTitle)
	p.Invoke(name, arguments)
}

// putProbe stores a probe that the person has typed. A nil probe removes the one at the index.
func (p *hypothesesPanel) putProbe(h hypotheses.Hypothesis, index int, probe *ledger.Probe) {
	p.Bottom.Select(hypothesesTitle)
	p.Host.Go(func(context.Context) error { return p.model.PutProbe(h.ID, index, probe) })
}

func (p *hypothesesPanel) add() {
	p.Ask("What do you think causes it?", "", func(text string) {
		p.invoke("hypothesis.add", hypotheses.AddArguments{Text: text})
	})
}

func (p *hypothesesPanel) addProbe(h hypotheses.Hypothesis) {
	cursor := p.docs.Cursor.Get()
	if cursor.File == "" {
		p.Host.Alerts.Inform("Put the cursor on the line to probe first.")
		return
	}
	p.editProbe(h, len(h.Probes), ledger.Probe{File: p.Host.Rel(cursor.File), Line: cursor.Line})
}

func (p *hypothesesPanel) editProbe(h hypotheses.Hypothesis, index int, probe ledger.Probe) {
	p.Ask("A C# condition that is true on reaching "+ui.ShortPlace(probe.File, probe.Line)+" if the hypothesis holds",
		probe.Condition, func(condition string) {
			p.Ask("Values to sample, separated by semicolons (optional)", strings.Join(probe.Watch, "; "),
				func(watches string) {
					probe.Condition, probe.Watch = strings.TrimSpace(condition), nil
					for watch := range strings.SplitSeq(watches, ";") {
						watch = strings.TrimSpace(watch)
						if watch != "" {
							probe.Watch = append(probe.Watch, watch)
						}
					}
					p.putProbe(h, index, &probe)
				})
		})
}

func (p *hypothesesPanel) reword(h hypotheses.Hypothesis) {
	p.Ask("Hypothesis", h.Text, func(text string) {
		p.invoke("update_hypothesis", hypotheses.UpdateArguments{ID: h.ID, Text: &text})
	})
}

// offer lists all that can be done with a hypothesis.
func (p *hypothesesPanel) offer(h hypotheses.Hypothesis) {
	var items []ui.Item
	add := func(label, detail string, run func()) {
		items = append(items, ui.Item{Label: label, Detail: detail, Run: run})
	}
	for i, status := range []ledger.Status{ledger.Confirmed, ledger.Rejected, ledger.Open} {
		if status != h.Status {
			add([]string{"Confirm", "Reject", "Reopen"}[i], "", func() {
				p.invoke("update_hypothesis", hypotheses.UpdateArguments{ID: h.ID, Status: &status})
			})
		}
	}
	add("Reword", "", func() { p.reword(h) })
	add("Clear evidence", "", func() { p.model.ClearEvidence(h.ID) })
	for i, probe := range h.Probes {
		detail := ui.ShortPlace(probe.File, probe.Line) + "  " + probe.Condition
		add("Edit probe", detail, func() { p.editProbe(h, i, probe.Probe) })
		add("Remove probe", detail, func() { p.putProbe(h, i, nil) })
	}
	add("Delete hypothesis", "", func() { p.invoke("remove_hypothesis", hypotheses.RemoveArguments{ID: h.ID}) })
	p.Pick(ui.Picker{Placeholder: h.Text, Items: items})
}

func (p *hypothesesPanel) key(key fyne.KeyName) bool {
	i := p.list.Selected()
	if i < 0 || key != fyne.KeyDelete && (key != fyne.KeyReturn || p.rows[i].probe >= 0) {
		return false
	}
	p.offer(p.rows[i].hypothesis)
	return true
}
