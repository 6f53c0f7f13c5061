package documents

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/text"
	"flightdeck/internal/text/journal"
)

const (
	// journalEvery is the longest stretch of typing that a crash can lose. Waiting this long avoids a write for each
	// keystroke.
	journalEvery  = 50 * time.Millisecond
	recoveryAlert = "recovery"
)

// journals keep the unsaved buffers on disk. Those that an agent has edited are kept apart, because a headless cockpit
// takes them over, and must leave the person's own alone.
type journals struct {
	mu sync.Mutex
	// A set is nil while this cockpit does not keep it.
	user, agents *journal.Set
	failure      error // why a set could not be opened
}

// KeepAgentEdits makes a headless cockpit bring back the unsaved edits that agents made in earlier cockpits, and keep
// its own for later ones. A cockpit with windows does that by itself.
func (d *Documents) KeepAgentEdits() {
	d.recoverSet(&d.journals.agents, true)
	d.host.Go(d.keepJournals)
}

// recoverSet opens a set of journals, and takes over the buffers that ended cockpits have left there.
func (d *Documents) recoverSet(into **journal.Set, byAgent bool) {
	name := "unsaved"
	if byAgent {
		name = "unsaved-by-agents"
	}
	set, err := journal.Open(d.host.PersonalFile(name))
	d.journals.mu.Lock()
	if err == nil {
		*into = set
	} else {
		d.journals.failure = err
	}
	d.journals.mu.Unlock()
	if err != nil {
		return
	}
	err = set.Adopt(func(origin journal.Origin, content text.Snapshot) bool {
		return d.recover(origin, content, byAgent) && d.Journal() == nil
	})
	d.host.Alerts.Report(recoveryAlert+":"+name, err)
}

func (d *Documents) keepJournals(ctx context.Context) error {
	d.Follow(ctx, func([]Document) {
		d.host.Alerts.Report(recoveryAlert, d.Journal())
		host.Sleep(ctx, journalEvery)
	})
	err := d.Journal()
	j := &d.journals
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, set := range []*journal.Set{j.user, j.agents} {
		if set != nil {
			set.Close()
		}
	}
	j.user, j.agents, j.failure = nil, nil, errors.New("the cockpit has closed")
	return err
}

// Journal writes the unsaved buffers to their journals now, so that they outlive this process.
func (d *Documents) Journal() error {
	j := &d.journals
	j.mu.Lock()
	defer j.mu.Unlock()
	ofUser, ofAgents := map[journal.Origin]*text.Revision{}, map[journal.Origin]*text.Revision{}
	for _, o := range d.Get() {
		origin := journal.Origin{File: o.File, Digest: o.digest, Encoding: o.Encoding}
		if o.Dirty && o.byAgent && j.agents != nil {
			ofAgents[origin] = o.Buffer.Current()
		} else if o.Dirty {
			ofUser[origin] = o.Buffer.Current()
		}
	}
	err := j.failure
	if j.agents != nil { // first, so that a buffer that changes sets is never in neither
		err = errors.Join(err, j.agents.Keep(ofAgents))
	}
	if j.user != nil {
		err = errors.Join(err, j.user.Keep(ofUser))
	}
	if err != nil {
		return fmt.Errorf("unsaved changes will not survive quitting, so save them first: %w", err)
	}
	return nil
}

// recover opens a file with its unsaved text. If the file has other unsaved changes already, only an agent's text
// replaces the person's, and it does so as one step that can be undone.
func (d *Documents) recover(origin journal.Origin, content text.Snapshot, byAgent bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.files[origin.File]
	if f == nil {
		disk, err := d.readDisk(origin.File) // a file that has gone counts as empty, and compare reports it
		if errors.Is(err, text.ErrBinary) {
			// The journal knows the charset of a file whose charset is not detected.
			disk, _ = text.ReadFileAs(origin.File, origin.Encoding.Charset)
			if disk.Digest == origin.Digest {
				d.chooseCharset(origin.File, origin.Encoding.Charset)
			}
		}
		f = d.add(origin.File, disk, false)
	}
	base := f.buffer.Current()
	before, _ := d.Lookup(f.path)
	if before.Dirty && (!byAgent || before.byAgent) {
		return base.Text.String() == content.String() // a cockpit that was killed while it took a journal over leaves two
	}
	restored := f.buffer.Apply(base, text.Transaction{Edits: text.Diff(base.Text, content.String())})
	if restored == nil {
		return false
	}
	d.revise(f, func(o *Document) { o.digest, o.Encoding, o.byAgent = origin.Digest, origin.Encoding, byAgent })
	if before.Dirty {
		d.host.Alerts.Raise(host.Alert{
			Key: "adopted:" + f.path, Level: host.LevelCaution, File: f.path,
			Text: "An agent's unsaved edits replaced yours in " + d.host.Rel(f.path) + ". Undo there brings yours back.",
		})
	}
	_ = d.compare(f) // a conflict goes to the alert line
	return true
}
