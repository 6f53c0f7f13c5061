package servicesview

import (
	"context"
	"slices"
	"strconv"

	"flightdeck/internal/cockpit/services"
	"flightdeck/ui"
)

// ask shows the person a question that a service needs answered before it can start.
func (p *Page) ask(q *services.Question) {
	prompt := q.Service + ": " + q.Prompt
	switch {
	case q.Process:
		p.askForProcess(prompt, q.Answer)
	case len(q.Options) > 0:
		var items []ui.Item
		for _, option := range q.Options {
			items = append(items, ui.Item{Label: option, Run: func() { q.Answer(option) }})
		}
		p.Pick(ui.Picker{Placeholder: prompt, Items: items, Selected: slices.Index(q.Options, q.Default)})
	case q.Secret:
		p.AskSecret(prompt, q.Default, q.Answer)
	default:
		p.Ask(prompt, q.Default, q.Answer)
	}
}

// askForProcess offers the running .NET programs, and any process id that the person types.
func (p *Page) askForProcess(prompt string, answer func(pid string)) {
	search := func(_ context.Context, query string) (items []ui.Item, _ error) {
		for _, program := range p.model.Processes() {
			pid := strconv.Itoa(program.Pid)
			items = append(items, ui.Item{Label: pid, Detail: program.Command, Run: func() { answer(pid) }})
		}
		items = ui.Filter(items, query)
		if _, err := strconv.Atoi(query); err == nil {
			items = slices.Insert(items, 0, ui.Item{Label: "Process " + query, Run: func() { answer(query) }})
		}
		return items, nil
	}
	p.Pick(ui.Picker{Placeholder: prompt, Empty: "Type a process id", Search: search})
}
