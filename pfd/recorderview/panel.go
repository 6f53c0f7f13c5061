package recorderview

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/internal/recording"
	"flightdeck/pfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	title = "History"
	// page is how many more passes each request for more lists.
	page = 200
	// typingPause keeps a condition that is being typed from being tested on every pass.
	typingPause = 250 * time.Millisecond
	filterWidth = 260
	// The columns that vary share about so many letters, and each may have at least the second number.
	tableLetters, columnLetters = 72, 24
)

// row is a pass, a write, or with no moment a remark.
type row struct {
	cells  []ui.Cell
	moment string
	more   bool
}

// panel shows the last question that the person has asked: the history of a line, or the origin of a value.
type panel struct {
	*pfd.Window
	model *recorder.Recorder

	heading *ui.Label
	columns *ui.RowList[row]
	list    *ui.RowList[row]
	filter  *ui.Entry
	request ui.Request
	// take is the one that the rows are from. question has no file while the rows are an origin.
	take     *recorder.Take
	question recorder.Question
	// header and filterBox are hidden where the rows have no use for them.
	header, filterBox fyne.CanvasObject
}

func newPanel(w *pfd.Window, model *recorder.Recorder, debugger *debug.Debugger) *panel {
	cells := func(r row) []ui.Cell { return r.cells }
	p := &panel{
		Window: w, model: model, heading: ui.NewLabel("", ui.Muted).Small().Stretch(), filter: ui.NewEntry("Only where, such as total > 100"),
		columns: ui.NewRowList(w.Surface, "", cells),
		list:    ui.NewRowList(w.Surface, "Switch on REC and run. Then right-click a line for its history, or a name for its origin.", cells),
	}
	p.columns.Passive, p.header = true, ui.Sized(0, ui.RowHeight, p.columns.Content)
	p.filterBox = ui.Sized(filterWidth, 0, p.filter)
	p.list.OnActivateItem(p.activate)
	p.list.SetTip(func(r row) string {
		var texts []string
		for _, cell := range r.cells {
			texts = append(texts, cell.Text)
		}
		return strings.Join(texts, "   ")
	})
	p.filter.TextStyle.Monospace = true
	p.filter.OnChanged = func(text string) {
		if p.question.File != "" && text != p.question.Condition {
			p.question.Condition, p.question.Count = text, page
			p.load(typingPause)
		}
	}
	p.filter.OnKey = p.list.HandleKey
	p.clear()
	w.Bottom.Add(shell.Panel{
		Tab: ui.Tab{
			Title: title, Content: ui.Column(0, ui.Inset(ui.Gap, 2, p.heading), p.header, ui.Grow(p.list.Content)),
			Tools: ui.Row(0, ui.Grow(), p.filterBox), Focus: func() { w.Focus(p.list.List) },
		},
		Command: ui.Command{ID: "view.history", Title: "View: History"},
	})
	ui.OnEvent(w.Surface, model.Traced, p.showOrigin)
	ui.Watch(w.Surface, model.Topic, func(state recorder.State) {
		if p.take != nil && !slices.Contains(state.Takes, p.take) {
			p.clear()
		}
	})
	ui.Watch(w.Surface, debugger.Topic, func(state debug.State) {
		if at := slices.IndexFunc(p.list.Items(), func(r row) bool { return r.moment != "" && r.moment == state.Moment() }); at >= 0 &&
			(p.list.Selected() < 0 || p.list.Items()[p.list.Selected()].moment != state.Moment()) {
			p.list.Select(at)
		}
	})
	return p
}

func (p *panel) clear() {
	p.request.Cancel()
	p.take, p.question = nil, recorder.Question{}
	p.show("", ui.Muted, nil, nil)
}

func (p *panel) show(heading string, tone ui.Tone, columns []ui.Cell, rows []row) {
	p.heading.Set(heading, tone)
	p.columns.SetItems([]row{{cells: columns}})
	ui.SetVisible(p.header, columns != nil)
	ui.SetVisible(p.filterBox, p.question.File != "")
	ui.SetVisible(p.list.Content, heading == "" || len(rows) > 0)
	if p.list.Selected() >= len(rows) {
		p.list.Unselect()
	}
	p.list.SetItems(rows)
}

func (p *panel) activate(r row) {
	if take := p.take; r.more {
		p.question.Count += page
		p.load(0)
	} else if r.moment != "" {
		p.Host.Go(func(ctx context.Context) error { return p.model.GoTo(ctx, take, r.moment) })
	}
}

func (p *panel) showLine(file string, line int) {
	p.question = recorder.Question{File: file, Line: line, Count: page}
	p.filter.SetText("")
	p.list.Unselect()
	p.Bottom.Reveal(title)
	p.load(0)
}

func (p *panel) load(delay time.Duration) {
	question := p.question
	ui.LoadAfter(p.Surface, &p.request, delay, func(ctx context.Context) (recorder.History, error) {
		take, err := p.model.Current("")
		if err != nil {
			return recorder.History{}, err
		}
		return p.model.History(ctx, take, question)
	}, func(h recorder.History, err error) {
		if err != nil {
			p.show(ui.Sentence(p.Host.Relative(err.Error())), ui.Amber, nil, nil)
			return
		}
		p.take = h.Take
		columns, rows := table(h)
		heading := ui.ShortPlace(question.File, h.Line) + " · " + ui.Count(h.Total, "pass", "passes") + ", with the values before the line ran."
		p.show(strings.Join(append([]string{heading}, h.Notes...), " "), ui.Muted, columns, rows)
	})
}

// table gives each variable a column. Those whose values differ come first, and a value that has changed stands out.
func table(h recorder.History) (columns []ui.Cell, rows []row) {
	var names []string
	values, widths, varies := make([]map[string]string, len(h.Passes)), map[string]int{}, map[string]bool{}
	for i, pass := range h.Passes {
		values[i] = map[string]string{}
		for _, value := range append([]recording.Shown{{Name: "thread", Text: fmt.Sprint(pass.Thread)}}, pass.Values...) {
			if _, known := widths[value.Name]; !known {
				names = append(names, value.Name)
			}
			values[i][value.Name], varies[value.Name] = value.Text, varies[value.Name] || i > 0 && values[i-1][value.Name] != value.Text
			widths[value.Name] = max(widths[value.Name], len(value.Name), len([]rune(value.Text)))
		}
	}
	rank := func(name string) int {
		if name == "this" || name == "thread" {
			return 2
		} else if !varies[name] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	varying := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return rank(name) > 0 }))
	for _, name := range names {
		widths[name] = min(widths[name], max(columnLetters, tableLetters/max(varying, 1)/(1+rank(name))))
	}
	letter := fyne.MeasureText("0", ui.TextSize, fyne.TextStyle{Monospace: true}).Width
	cell := func(text string, tone ui.Tone, letters int) ui.Cell {
		return ui.Cell{Text: text, Tone: tone, Mono: true, Width: float32(letters+1) * letter}
	}
	for i, pass := range h.Passes {
		digits := len(fmt.Sprint(h.Passes[len(h.Passes)-1].Number))
		r := row{moment: pass.Moment, cells: []ui.Cell{cell(fmt.Sprint(pass.Number), ui.Muted, digits)}}
		columns = []ui.Cell{cell("#", ui.Muted, digits)}
		for _, name := range names {
			tone := ui.Ink
			if i > 0 && values[i][name] == values[i-1][name] || strings.HasPrefix(values[i][name], "unknown") {
				tone = ui.Muted
			}
			r.cells, columns = append(r.cells, cell(values[i][name], tone, widths[name])), append(columns, cell(name, ui.CodeKeyword, widths[name]))
		}
		rows = append(rows, r)
	}
	if left := h.Total - len(h.Passes); left > 0 {
		rows = append(rows, row{more: true, cells: []ui.Cell{{Text: fmt.Sprintf("%d more…", left), Tone: ui.Cyan}}})
	}
	return columns, rows
}

func (p *panel) showOrigin(origin recorder.Origin) {
	const placeWidth, writeWidth = 150, 340
	p.request.Cancel()
	p.take, p.question = origin.Take, recorder.Question{}
	var rows []row
	for _, w := range origin.Writes {
		function, _, _ := strings.Cut(w.Function, "(")
		rows = append(rows, row{moment: w.Moment, cells: []ui.Cell{
			{Text: ui.ShortPlace(w.File, w.Line), Tone: ui.Cyan, Width: placeWidth},
			{Text: w.Name + " = " + w.Value, Mono: true, Width: writeWidth}, {Text: function, Tone: ui.Muted, Grow: true},
		}})
	}
	rows = append(rows, row{cells: []ui.Cell{{Text: origin.End, Tone: ui.Muted, Grow: true}}})
	p.list.Unselect()
	p.show("Where "+origin.Expression+" came from, newest first.", ui.Muted, nil, rows)
	p.Bottom.Reveal(title)
}
