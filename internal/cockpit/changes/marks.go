package changes

import (
	"slices"
)

const (
	marksKey = "changes-read"
	// idLength is that of Roslyn's ids for members.
	idLength = 16
	// mostMarks is far more than any one review has. The oldest marks give way.
	mostMarks = 10_000
)

// marks is the stored record. An id stands for one change of one member, so a member that changes again has no mark.
type marks struct {
	Read []string `json:"read"`
}

// SetRead marks members or files as read, or takes their marks away. The topic has the change at once, and the record
// is written in the background.
func (c *Changes) SetRead(read bool, ids ...string) {
	c.marking.Lock()
	defer c.marking.Unlock()
	c.unstored = append(c.unstored, marking{read, ids})
	c.read.Update(func(old ReadMarks) ReadMarks { return old.with(marking{read, ids}) })
	c.store.Signal()
}

type marking struct {
	read bool
	ids  []string
}

// ReadMarks holds the ids of the members and files that the person has read.
type ReadMarks map[string]bool

func (r ReadMarks) with(change marking) ReadMarks {
	next := ReadMarks{}
	for id := range r {
		next[id] = true
	}
	for _, id := range change.ids {
		if change.read {
			next[id] = true
		} else {
			delete(next, id)
		}
	}
	return next
}

func (c *Changes) loadMarks() {
	stored, err := c.marks.Load()
	c.host.Alerts.Report(marksKey, err)
	c.read.Set(ReadMarks{}.with(marking{true, stored.Read}))
}

func (c *Changes) storeMarks() {
	c.storing.Lock()
	defer c.storing.Unlock()
	c.marking.Lock()
	pending := c.unstored
	c.unstored = nil
	c.marking.Unlock()
	if len(pending) == 0 {
		return
	}
	c.host.Alerts.Report(marksKey, c.marks.Update(func(stored *marks) {
		for _, change := range pending {
			named := ReadMarks{}.with(marking{true, change.ids})
			stored.Read = slices.DeleteFunc(stored.Read, func(id string) bool { return named[id] })
			if change.read {
				stored.Read = append(stored.Read, change.ids...)
			}
		}
		stored.Read = stored.Read[max(len(stored.Read)-mostMarks, 0):]
	}))
}
