package shell

import "testing"

func TestACallThatAKeyFlushesMayNotWaitForInput(t *testing.T) {
	var b backlog
	var idle []bool
	note := func() { idle = append(idle, b.idle()) }
	other := note
	b.calls = []*func(){&note, &other}
	b.run(&note) // with another call waiting
	b.flush()    // the last, but a key is waiting
	b.calls = []*func(){&note}
	b.run(&note)
	if len(idle) != 3 || idle[0] || idle[1] || !idle[2] {
		t.Errorf("the calls found the backlog idle: %v, want only the last to", idle)
	}
}
