package documents

import (
	"context"
	"slices"
	"sync/atomic"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// agentEditsKept is more edits than anyone reviews one by one.
const agentEditsKept = 500

// AgentEdit marks the lines that an agent has written. It follows them through later edits, until the file is closed.
type AgentEdit struct {
	host.Place
	EndLine int
}

var lastAgentEdit atomic.Int64

// RefactorFor is Refactor for an agent. It changes nothing unless the agent may name every file, and returns the places
// that it has edited.
func (d *Documents) RefactorFor(
	ctx context.Context, call host.Call, ask func(context.Context) ([]roslyn.Edit, error),
) (places []host.Place, err error) {
	var edits []roslyn.Edit
	_, err = d.Refactor(ctx, func(ctx context.Context) (_ []roslyn.Edit, err error) {
		edits, err = ask(ctx)
		for _, edit := range edits {
			if _, err := call.Path(edit.File); err != nil {
				return nil, err
			}
			_, _ = d.LoadAside(edit.File) // Refactor reports a file that cannot be read
		}
		return edits, err
	})
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		places = append(places, d.noteAgentEdit(d.host.Abs(edit.File), edit.Line, edit.Line))
	}
	return places, nil
}

// noteAgentEdit marks lines of an open file, and has the file's unsaved text kept for agents.
func (d *Documents) noteAgentEdit(file string, line, endLine int) host.Place {
	d.list.Update(func(old []Document) []Document {
		documents := slices.Clone(old)
		for i := range documents {
			if o := &documents[i]; o.File == file {
				o.byAgent = o.Dirty
			}
		}
		return documents
	})
	d.discarded.Delete(file)
	edit := AgentEdit{host.Place{ID: int(lastAgentEdit.Add(1)), File: file, Line: line}, endLine}
	d.agentEdits.Update(func(old []AgentEdit) []AgentEdit {
		return append(slices.Clone(old[max(len(old)-agentEditsKept+1, 0):]), edit)
	})
	return edit.Place
}

func (d *Documents) followAgentEdits() {
	d.Changed.SubscribeInline(func(change Change) {
		d.changeAgentEdits(change.File, func(edit *AgentEdit) { edit.follow(change.Change) })
	})
	d.Renamed.SubscribeInline(func(rename Rename) {
		d.changeAgentEdits(rename.From, func(edit *AgentEdit) { edit.File = rename.To })
	})
	d.Closed.SubscribeInline(func(file string) {
		d.changeAgentEdits(file, func(edit *AgentEdit) { edit.Line = 0 })
	})
	host.DeclareImmediate(d.host.Commands, "agent.clearEdits", "Agent: Clear the Marks of Its Edits", func() {
		d.agentEdits.Set(nil)
	})
}

// follow moves a mark with its lines. A mark whose lines are all gone gets line 0.
func (e *AgentEdit) follow(change text.Change) {
	lines := change.Before.Lines()
	first, keptFirst := change.MapLine(min(e.Line, lines))
	last, keptLast := change.MapLine(min(e.EndLine, lines))
	e.Line, e.EndLine = first, max(first, last)
	if !keptFirst && !keptLast {
		e.Line = 0
	}
}

// changeAgentEdits changes the marks of one file, and drops those that get line 0. It publishes only a difference,
// because it runs at every key.
func (d *Documents) changeAgentEdits(file string, change func(*AgentEdit)) {
	differs := func(edit AgentEdit) bool {
		changed := edit
		if edit.File == file {
			change(&changed)
		}
		return changed != edit
	}
	if !slices.ContainsFunc(d.AgentEdits.Get(), differs) {
		return
	}
	d.agentEdits.Update(func(old []AgentEdit) []AgentEdit {
		edits := slices.Clone(old)
		for i := range edits {
			if edits[i].File == file {
				change(&edits[i])
			}
		}
		return slices.DeleteFunc(edits, func(edit AgentEdit) bool { return edit.Line == 0 })
	})
}

// Locate gives the place where an agent's edit is now, or else the place where it was made.
func (d *Documents) Locate(place host.Place) host.Place {
	for _, edit := range d.AgentEdits.Get() {
		if edit.ID == place.ID {
			return edit.Place
		}
	}
	return place
}

// noteDiscarded remembers that the person is about to drop a buffer with an agent's edits, so that the agent is told.
func (d *Documents) noteDiscarded(file string) {
	if document, _ := d.Lookup(file); document.byAgent {
		d.discarded.Store(document.File, true)
	}
}

// reportDiscarded fails once for a file whose edits by an agent the person has dropped. The empty file stands for all.
func (d *Documents) reportDiscarded(file string) (err error) {
	d.discarded.Range(func(key, _ any) bool {
		if file == "" || key == file {
			d.discarded.Delete(key)
			err = host.Fail("edit_discarded", "the person has discarded the unsaved edits of %s, so they are not on disk: "+
				"read the file again", d.host.Rel(key.(string)))
		}
		return err == nil
	})
	return err
}
