package languageview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"flightdeck/manager/roslyn"
	"flightdeck/ui"
	"flightdeck/ui/editor"
	"flightdeck/ui/shell"
)

const (
	hierarchyTitle  = "Hierarchy"
	hierarchyIndent = 16
)

// hierarchyPanel shows a call or type hierarchy as a tree, whose branches are asked for when they are opened.
type hierarchyPanel struct {
	list     *ui.List // nil until the first hierarchy is asked for
	relation roslyn.Relation
	rows     []*branch
	request  ui.Request
}

type branch struct {
	roslyn.Relative
	depth int
	open  bool
	note  string
}

func (v *assistant) hierarchyCommands() []ui.Command {
	command := func(relation roslyn.Relation, title string, keys ...string) ui.Command {
		return ui.Command{ID: "go." + string(relation), Title: title, Keys: keys, Run: v.onCode(func(view *editor.View) {
			v.showHierarchy(caretOf(view), relation)
		})}
	}
	return []ui.Command{
		command(roslyn.CalledBy, "Go: Call Hierarchy of Callers", "Shift+Alt+H"),
		command(roslyn.Calls, "Go: Call Hierarchy of Callees"),
		command(roslyn.Subtypes, "Go: Type Hierarchy of Subtypes", "Shift+Alt+T"),
		command(roslyn.Supertypes, "Go: Type Hierarchy of Supertypes"),
	}
}

func (v *assistant) addHierarchyPanel() {
	h := &v.hierarchy
	h.list = ui.NewList(func() int { return len(h.rows) }, func(i int) []ui.Cell { return h.rows[i].cells() })
	h.list.OnActivate = func(i int) {
		if row := h.rows[i]; row.File != "" {
			v.openBranch(row)
			at := row.place()
			v.Editors.Open(at.File, at.Line, at.Column)
		}
	}
	h.list.OnKey = func(key fyne.KeyName) bool {
		selected := h.list.Selected()
		if selected >= 0 && key == fyne.KeyRight {
			v.openBranch(h.rows[selected])
		} else if selected >= 0 && key == fyne.KeyLeft {
			h.closeBranch(selected)
		}
		return key == fyne.KeyRight || key == fyne.KeyLeft
	}
	v.Bottom.Add(shell.Panel{Tab: ui.Tab{Title: hierarchyTitle, Content: h.list, Focus: func() { v.Focus(h.list) }}})
}

func (v *assistant) showHierarchy(at roslyn.Position, relation roslyn.Relation) {
	h := &v.hierarchy
	if h.list == nil {
		v.addHierarchyPanel()
	}
	ui.Load(v.Surface, &h.request, func(ctx context.Context) (roslyn.Relatives, error) {
		return v.analysis.Relatives(ctx, at, relation)
	}, func(found roslyn.Relatives, err error) {
		v.Host.Alerts.Notify(err)
		if err == nil {
			h.relation, h.rows = relation, []*branch{{Relative: found.Of, open: true}}
			h.fill(h.rows[0], found.Items)
			h.list.Select(1)
			v.Bottom.Open(hierarchyTitle)
		}
	})
}

func (v *assistant) openBranch(row *branch) {
	if row.open || row.File == "" {
		return
	}
	row.open = true
	at, relation := row.Start(), v.hierarchy.relation
	ui.Load(v.Surface, &ui.Request{}, func(ctx context.Context) (roslyn.Relatives, error) {
		return v.analysis.Relatives(ctx, at, relation)
	}, func(found roslyn.Relatives, _ error) { v.hierarchy.fill(row, found.Items) }) // a type that calls has no callers
}

// fill puts relatives under a branch, unless that has been closed or replaced meanwhile.
func (h *hierarchyPanel) fill(parent *branch, relatives []roslyn.Relative) {
	at := slices.Index(h.rows, parent)
	if at < 0 || !parent.open {
		return
	}
	h.closeBranch(at)
	parent.open, parent.note = true, ui.Count(len(relatives), string(h.relation[:len(h.relation)-1]), string(h.relation))
	for i, relative := range relatives {
		h.rows = slices.Insert(h.rows, at+1+i, &branch{Relative: relative, depth: parent.depth + 1})
	}
	h.list.Refresh()
}

func (h *hierarchyPanel) closeBranch(at int) {
	end := at + 1
	for end < len(h.rows) && h.rows[end].depth > h.rows[at].depth {
		end++
	}
	h.rows[at].open, h.rows = false, slices.Delete(h.rows, at+1, end)
	h.list.Refresh()
}

// place is the call that a row stands for, or else its declaration.
func (b *branch) place() roslyn.Position {
	if b.Use != nil {
		return b.Use.Start()
	}
	return b.Start()
}

func (b *branch) cells() []ui.Cell {
	chevron := ui.Cell{Width: float32(b.depth+1) * hierarchyIndent, Tone: ui.Muted}
	if b.File != "" {
		chevron.Icon = map[bool]fyne.Resource{true: ui.ChevronDown, false: ui.ChevronRight}[b.open]
	}
	cells := []ui.Cell{chevron, kindCell(b.Kind), {Text: b.Title}, {Text: b.note, Tone: ui.Muted, Grow: true}}
	if at := b.place(); at.File != "" {
		cells = append(cells, ui.Cell{Text: ui.ShortPlace(at.File, at.Line), Tone: ui.Muted})
	}
	return cells
}
