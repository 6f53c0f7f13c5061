// Package changesview is the Changes page, on which the person reviews a change member by member.
package changesview

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"flightdeck/internal/cockpit/changes"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/mfd"
	"flightdeck/ui"
	"flightdeck/ui/shell"
)

const (
	title     = "Changes"
	listWidth = 350
)

// page lists the changes at the left, and shows the selected one beside them.
type page struct {
	*mfd.Window
	model *changes.Changes
	docs  *documents.Documents

	review  *changes.Review
	rows    []row
	list    *ui.List
	details *details

	empty          fyne.CanvasObject
	notice, status *ui.Label
	base           *ui.Button
	tools          *fyne.Container
}

// Add adds the Changes page to the MFD.
func Add(w *mfd.Window, model *changes.Changes, docs *documents.Documents) {
	p := &page{Window: w, model: model, docs: docs, status: ui.NewLabel("", ui.Muted).Small().Stretch()}
	p.list = ui.NewList(func() int { return len(p.rows) }, func(i int) []ui.Cell { return p.rows[i].cells(model.Read.Get()) })
	p.list.Surface, p.list.Tip = w.Surface, func(i int) string { return p.rows[i].tip() }
	p.list.OnActivate, p.list.OnKey, p.list.OnMenu = func(i int) { p.selectFrom(i, 1) }, p.typed, p.menu
	p.details = newDetails(p)
	notice, empty := ui.Notice("")
	// The notice lies over the list, which can then have the keyboard before it has any rows.
	p.notice, p.empty = notice, ui.On(ui.Canvas, empty)
	content := ui.NewSplit(p.details.content, ui.Left, listWidth, ui.On(ui.Panel, ui.Inset(0, 6, p.list)))
	p.addCommands()
	p.base = w.CommandButton("", "changes.base")
	p.tools = ui.Row(8, ui.Grow(), p.base, w.CommandButton("Refresh", "changes.refresh"))
	w.Pages.Add(shell.Panel{
		Tab: ui.Tab{
			Title: title, Content: container.NewStack(content, p.empty), Tools: p.tools,
			Focus: func() { w.Focus(p.list) }, OnSelect: model.Refresh,
		},
		Status:  p.status,
		Command: ui.Command{ID: "view.changes", Title: "View: Changes Page", Keys: []string{"Ctrl+Alt+V"}},
	})
	ui.Watch(w.Surface, model.Topic, p.show)
	ui.Watch(w.Surface, model.Read, func(changes.ReadMarks) { p.showProgress() })
}

func (p *page) addCommands() {
	inList := func() bool { return p.HasFocus(p.list) }
	onPage := func() bool { return p.Pages.Selected() == title && p.InFront() }
	hasChanges := func() bool { return len(p.rows) > 0 }
	command := func(id, name string, when func() bool, run func(), keys ...string) ui.Command {
		return ui.Command{ID: "changes." + id, Title: "Changes: " + name, Keys: keys, When: when, Enabled: hasChanges, Run: run}
	}
	p.Add(
		command("read", "Mark as Read or Unread", inList, p.toggleRead, "Space"),
		command("readFile", "Mark the Whole Group as Read", inList, p.readGroup, "Shift+Space"),
		command("next", "Next Unread Change", onPage, func() { p.selectUnread(1) }, "F7"),
		command("previous", "Previous Unread Change", onPage, func() { p.selectUnread(-1) }, "Shift+F7"),
		command("nextStep", "Next Changed Step", inList, func() { p.details.flows.walk(1) }, "Right"),
		command("previousStep", "Previous Changed Step", inList, func() { p.details.flows.walk(-1) }, "Left"),
		command("open", "Open in the Editor", inList, p.open, "Enter"),
	)
	p.Prompt("changes.base", p.pickBase)
}

func (p *page) show(view changes.View) {
	p.base.Text = "Against " + view.Base
	p.tools.Refresh()
	if view.Review != p.review {
		was, index := p.selected(), p.list.Selected()
		p.review, p.rows = view.Review, rowsOf(view.Review)
		if same := slices.IndexFunc(p.rows, was.isSame); same >= 0 {
			p.list.Mark(same)
			p.details.show(p.rows[same])
		} else {
			p.selectFrom(min(max(index, 0), len(p.rows)-1), 1)
		}
	}
	switch {
	case view.Review != nil:
		p.notice.Set(view.Review.Summary(), ui.Muted)
	case view.Problem != "" && !view.Comparing:
		p.notice.Set(ui.Sentence(view.Problem), ui.Muted)
	default:
		p.notice.Set("Comparing…", ui.Muted)
	}
	ui.SetVisible(p.empty, len(p.rows) == 0)
	p.showProgress()
}

// showProgress counts what has been read. Formatting and comments need no reading, and are not counted.
func (p *page) showProgress() {
	var total, unread int
	for _, r := range p.rows {
		if r.id() != "" && !r.isCosmetic() {
			total++
		}
		if p.isUnread(r) {
			unread++
		}
	}
	var parts []string
	if total > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d read.", total-unread, total))
	}
	if len(p.rows) > 0 {
		parts = append(parts, p.review.Summary())
	}
	if p.review != nil && p.model.Get().Comparing {
		parts = append(parts, "Comparing…")
	}
	p.status.Set(strings.Join(parts, "  "), ui.Muted)
	badge := ""
	if unread > 0 {
		badge = strconv.Itoa(unread)
	}
	p.Pages.SetBadge(title, badge, ui.Muted)
	p.list.Refresh()
}

func (p *page) isUnread(r row) bool {
	return r.id() != "" && !r.isCosmetic() && !p.model.Read.Get()[r.id()]
}

func (p *page) selected() row {
	if i := p.list.Selected(); i >= 0 {
		return p.rows[i]
	}
	return row{}
}

// selectFrom selects the nearest row that is no heading, looking first in a direction.
func (p *page) selectFrom(index, step int) {
	for _, direction := range []int{step, -step} {
		for i := index; i >= 0 && i < len(p.rows); i += direction {
			if p.rows[i].heading == "" {
				p.list.Select(i - 1) // so that its heading shows too
				p.list.Select(i)
				p.details.show(p.rows[i])
				return
			}
		}
	}
	p.details.show(row{})
}

func (p *page) typed(key fyne.KeyName) bool {
	before := p.list.Selected()
	if key == fyne.KeyReturn || key == fyne.KeyEnter || !p.list.HandleKey(key) {
		return false
	}
	p.selectFrom(p.list.Selected(), cmp.Or(cmp.Compare(p.list.Selected(), before), 1))
	return true
}

// selectUnread goes to the next unread change in a direction, round the end of the list.
func (p *page) selectUnread(step int) {
	for distance := 1; distance <= len(p.rows); distance++ {
		if i := (p.list.Selected() + step*distance + 2*len(p.rows)) % len(p.rows); p.isUnread(p.rows[i]) {
			p.selectFrom(i, step)
			return
		}
	}
}

func (p *page) toggleRead() {
	current := p.selected()
	if current.id() == "" {
		return
	}
	wasRead := p.model.Read.Get()[current.id()]
	p.model.SetRead(!wasRead, current.id())
	if !wasRead {
		p.selectUnread(1)
	}
}

func (p *page) readGroup() {
	var ids []string
	for _, r := range p.rows {
		if r.id() != "" && r.group == p.selected().group {
			ids = append(ids, r.id())
		}
	}
	p.model.SetRead(true, ids...)
	p.selectUnread(1)
}

func (p *page) menu(index int, at fyne.Position) {
	if index < 0 {
		return
	}
	p.selectFrom(index, 1)
	p.ShowMenu(at, p.CommandItemNamed("Open in the Editor", "changes.open"),
		p.CommandItemNamed("Mark as Read or Unread", "changes.read"), p.CommandItemNamed("Mark the Whole Group as Read", "changes.readFile"))
}

// open shows the selected change in the editor, at its first changed line.
func (p *page) open() {
	current := p.selected()
	switch {
	case current.member != nil:
		p.openAt(current.member.File, cmp.Or(p.details.diff.firstChange(), current.member.Line), 1)
	case p.details.diff.file != "":
		p.openAt(p.details.diff.file, p.details.diff.firstChange(), 1)
	}
}

func (p *page) openAt(file string, line, column int) {
	p.Do(func(context.Context) error { return p.docs.Open(file, line, column) })()
}

func (p *page) pickBase() {
	choice := func(revision, label, detail string) ui.Item {
		return ui.Item{Label: label, Detail: detail, Run: func() { p.Invoke("changes.base", changes.BaseArguments{Base: revision}) }}
	}
	p.Pick(ui.Picker{
		Placeholder: "A branch, a tag or a commit to compare with",
		Search: func(ctx context.Context, query string) ([]ui.Item, error) {
			branches, err := p.model.Branches(ctx)
			items := []ui.Item{choice("HEAD", "HEAD", "the last commit")}
			for _, branch := range branches {
				items = append(items, choice(branch, branch, "as it is now"), choice(branch+"...", branch+"...", "where this branch left it"))
			}
			typed := strings.TrimSpace(query)
			exact := slices.IndexFunc(items, func(item ui.Item) bool { return item.Label == typed })
			if exact >= 0 {
				return append([]ui.Item{items[exact]}, ui.Filter(slices.Delete(items, exact, exact+1), typed)...), err
			}
			items = slices.DeleteFunc(items, func(item ui.Item) bool { return !strings.Contains(strings.ToLower(item.Label), strings.ToLower(typed)) })
			if typed != "" {
				items = append(items, choice(typed, typed, "as typed"))
			}
			return items, err
		},
	})
}
