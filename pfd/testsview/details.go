package testsview

import (
	"cmp"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/dotnet/testrun"
	"flightdeck/internal/text"
	"flightdeck/ui"
)

const (
	// labelWidth fits the word "Expected".
	labelWidth = 62
	// sharedRunes is how much of what two values have in common is shown before their difference.
	sharedRunes = 24
	// logLines is how much of the hosts' output is shown.
	logLines = 2000
)

// line is a row of the details. It is a link if it has a file.
type line struct {
	cells []ui.Cell
	file  string
	line  int
	// records marks the line that offers to record a failed test.
	records bool
}

const recordLabel = "Record and Debug"

func (l line) text() string {
	var texts []string
	for _, cell := range l.cells {
		if !cell.Joined {
			texts = append(texts, " ")
		}
		texts = append(texts, cell.Text)
	}
	return strings.TrimPrefix(strings.Join(texts, ""), " ")
}

func heading(title string) line { return line{cells: []ui.Cell{{Text: title, Heading: true}}} }

func plainLines(content string, tone ui.Tone) (lines []line) {
	for each := range strings.Lines(strings.TrimRight(content, "\r\n")) {
		each = strings.ReplaceAll(strings.TrimRight(each, "\r\n"), "\t", "    ")
		lines = append(lines, line{cells: []ui.Cell{{Text: each, Tone: tone, Mono: true, Grow: true}}})
	}
	return lines
}

// detailsOf describes one test: how it has failed, where, and what it has printed.
func detailsOf(test *tests.Test) (lines []line) {
	tone := ui.Ink
	if test.Outdated {
		lines, tone = plainLines("Outdated: the code has changed since this result.", ui.Amber), ui.Muted
	}
	message := test.Message
	if test.Comparison != nil {
		lines, message = append(lines, diffLines(*test.Comparison)...), testrun.WithoutValues(message)
	}
	lines = append(lines, plainLines(message, tone)...)
	if frames := testrun.Frames(test.Stack); len(frames) > 0 {
		lines = append(append(lines, heading("Stack")), frameLines(frames)...)
	}
	if test.Output != "" {
		lines = append(append(lines, heading("Output")), plainLines(test.Output, tone)...)
	}
	if len(lines) == 0 {
		lines = plainLines(ui.Sentence(strings.ReplaceAll(string(test.State), "_", " ")), ui.Muted)
	}
	if len(test.Traits) > 0 {
		lines = append(append(lines, heading("Traits")), plainLines(strings.Join(test.Traits, "\n"), ui.Muted)...)
	}
	return lines
}

func frameLines(frames []testrun.Frame) (lines []line) {
	for _, frame := range frames {
		if frame.File == "" {
			lines = append(lines, plainLines(frame.Text, ui.Faint)...)
			continue
		}
		names := strings.Split(frame.Method(), ".")
		lines = append(lines, line{file: frame.File, line: frame.Line, cells: []ui.Cell{
			{Text: ui.ShortPlace(frame.File, frame.Line), Tone: ui.Cyan, Mono: true},
			{Text: strings.Join(names[max(len(names)-2, 0):], "."), Mono: true, Grow: true},
		}})
	}
	return lines
}

// diffLines sets two values one above the other with their difference marked. Values of several lines are compared
// line by line.
func diffLines(values testrun.Comparison) (lines []line) {
	expected, actual := valueLines(values.Expected), valueLines(values.Actual)
	if len(expected) == 1 && len(actual) == 1 {
		return []line{markDifference("Expected", ui.Green, expected[0], actual[0]), markDifference("Actual", ui.Red, actual[0], expected[0])}
	}
	add := func(label string, tone ui.Tone, some []string) {
		for _, each := range some {
			lines = append(lines, line{cells: []ui.Cell{
				{Text: label, Tone: tone, Mono: true, Width: labelWidth}, {Text: each, Tone: tone, Mono: true, Grow: true},
			}})
		}
	}
	shown := 0
	for _, hunk := range text.DiffLines(expected, actual) {
		add("", ui.Muted, expected[shown:hunk.Old-1])
		add("Expected", ui.Green, expected[hunk.Old-1:][:hunk.OldCount])
		add("Actual", ui.Red, actual[hunk.New-1:][:hunk.NewCount])
		shown = hunk.Old - 1 + hunk.OldCount
	}
	add("", ui.Muted, expected[shown:])
	return lines
}

// valueLines splits a value at its line ends, which frameworks write as \n inside quotes. A \r stays in sight.
func valueLines(value string) []string {
	if strings.HasPrefix(value, `"`) {
		value = strings.NewReplacer(`\\`, `\\`, `\n`, "\n").Replace(value)
	}
	return strings.Split(strings.ReplaceAll(value, "\r", `\r`), "\n")
}

func markDifference(label string, tone ui.Tone, value, other string) line {
	runes, others := []rune(value), []rune(other)
	start, end := 0, 0
	for start < min(len(runes), len(others)) && runes[start] == others[start] {
		start++
	}
	for end < min(len(runes), len(others))-start && runes[len(runes)-1-end] == others[len(others)-1-end] {
		end++
	}
	before := string(runes[:start])
	if start > sharedRunes {
		before = "…" + string(runes[start-sharedRunes:start])
	}
	return line{cells: []ui.Cell{
		{Text: label, Tone: tone, Mono: true, Width: labelWidth}, {Text: before, Mono: true},
		{Text: string(runes[start : len(runes)-end]), Tone: tone, Mono: true, Joined: true},
		{Text: string(runes[len(runes)-end:]), Mono: true, Joined: true, Grow: true},
	}}
}

// showDetails describes the chosen test. For a group, or with no choice, it shows what the hosts have printed.
func (p *panel) showDetails() {
	chosen := p.chosenNode()
	var lines []line
	if chosen != nil && chosen.isTest() {
		lines = detailsOf(chosen.tests[0])
		if chosen.tests[0].State == tests.Failed {
			lines = slices.Insert(lines, 0, line{cells: []ui.Cell{{Text: recordLabel, Tone: ui.Cyan}}, records: true})
		}
	} else {
		kept, _ := p.model.Log.Len()
		for i := max(kept-logLines, 0); i < kept; i++ {
			lines = append(lines, plainLines(p.model.Log.Line(i).Text, ui.Muted)...)
		}
		if len(p.root.tests) > 0 {
			lines = slices.Insert(lines, 0, plainLines(ui.Sentence(cmp.Or(chosen, p.root).tally.String()), ui.Ink)...)
		}
	}
	p.details.SetItems(lines)
}

func (p *panel) detailsText() string {
	var all strings.Builder
	for _, each := range p.details.Items() {
		if !each.records {
			all.WriteString(each.text() + "\n")
		}
	}
	return all.String()
}
