package changesview

import (
	"path"
	"strings"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/manager/roslyn"
	"flightdeck/ui"
)

const (
	markWidth   = 16
	changeWidth = 62

	dependenciesGroup = "Dependencies"
	filesGroup        = "Outside members"
	cosmeticGroup     = "Formatting and comments"
)

var readIcon = ui.NewIcon("read", "M9 16.2 4.8 12l-1.4 1.4L9 19 21 7l-1.4-1.4z")

// row is a heading, a member, a file or a dependency. Its group is a file's path, or the name of a section.
type row struct {
	group, heading string
	member         *changes.Member
	file           *changes.File
	dependency     *roslyn.ChangedDependency
}

// rowsOf lists the members by file, then the other changes, and last those that change no meaning.
func rowsOf(review *changes.Review) (rows []row) {
	if review == nil {
		return nil
	}
	var cosmetic []row
	add := func(r row) {
		if r.isCosmetic() && r.group != cosmeticGroup {
			r.group = cosmeticGroup
			cosmetic = append(cosmetic, r)
			return
		}
		if len(rows) == 0 || rows[len(rows)-1].group != r.group {
			rows = append(rows, row{group: r.group, heading: r.group})
		}
		rows = append(rows, r)
	}
	for i, member := range review.Members {
		add(row{group: member.File, member: &review.Members[i]})
	}
	for i := range review.Files {
		add(row{group: filesGroup, file: &review.Files[i]})
	}
	for i := range review.Dependencies {
		add(row{group: dependenciesGroup, dependency: &review.Dependencies[i]})
	}
	for _, r := range cosmetic {
		add(r)
	}
	return rows
}

// id is empty for a row that cannot be marked as read.
func (r row) id() string {
	switch {
	case r.member != nil:
		return r.member.ID
	case r.file != nil:
		return r.file.ID
	}
	return ""
}

func (r row) isCosmetic() bool {
	return r.member != nil && r.member.Change == changes.Cosmetic || r.file != nil && r.file.Change == changes.Cosmetic
}

// isSame reports whether a row of a newer review is about the same thing, even if that has changed again.
func (r row) isSame(other row) bool {
	switch {
	case r.member != nil && other.member != nil:
		return r.member.File == other.member.File && r.member.Symbol == other.member.Symbol && r.member.Signature == other.member.Signature
	case r.file != nil && other.file != nil:
		return r.file.File == other.file.File
	}
	return r.dependency != nil && other.dependency != nil && *r.dependency == *other.dependency
}

func (r row) cells(read changes.ReadMarks) []ui.Cell {
	mark, ink := ui.Cell{Width: markWidth}, ui.Ink
	if read[r.id()] {
		mark.Icon, mark.Tone, ink = readIcon, ui.Muted, ui.Muted
	} else if r.isCosmetic() {
		ink = ui.Muted
	}
	change := func(word string) ui.Cell {
		if read[r.id()] {
			return ui.Cell{Text: word, Tone: ui.Faint, Width: changeWidth}
		}
		return ui.Cell{Text: word, Tone: toneOf(word), Width: changeWidth}
	}
	switch {
	case r.member != nil:
		return []ui.Cell{mark, change(r.member.Change), {Text: r.label(), Tone: ink, Grow: true}}
	case r.file != nil:
		return []ui.Cell{mark, change(r.file.Change), {Text: path.Base(r.file.File), Tone: ink}, {Text: r.file.Note, Tone: ui.Muted, Grow: true}}
	case r.dependency != nil:
		cells := []ui.Cell{mark, change(r.dependency.Change), {Text: lastName(r.dependency.From) + " uses " + lastName(r.dependency.To), Grow: true}}
		if r.dependency.Cycle {
			cells = append(cells, ui.Cell{Text: "cycle", Tone: ui.Amber})
		}
		return cells
	case r.heading == dependenciesGroup || r.heading == filesGroup || r.heading == cosmeticGroup:
		return []ui.Cell{{Text: r.heading, Heading: true}}
	}
	return []ui.Cell{{Text: path.Base(r.heading), Tone: ui.Muted}, {Text: strings.TrimPrefix(path.Dir(r.heading), "."), Tone: ui.Faint, Grow: true}}
}

// label leaves out the name of a member's type where the heading says it already.
func (r row) label() string {
	stem, _, _ := strings.Cut(path.Base(r.group), ".")
	return strings.TrimPrefix(r.member.Label, stem+".")
}

func (r row) tip() string {
	switch {
	case r.member != nil:
		return r.member.Signature
	case r.file != nil:
		return strings.TrimSpace(r.file.File + "\n" + r.file.Note)
	case r.dependency != nil:
		return r.dependency.From + "\nuses " + r.dependency.To
	}
	return r.heading
}

func toneOf(change string) ui.Tone {
	switch change {
	case changes.Added:
		return ui.Green
	case changes.Removed:
		return ui.Red
	}
	return ui.Muted
}

func lastName(symbol string) string { return symbol[strings.LastIndex(symbol, ".")+1:] }
