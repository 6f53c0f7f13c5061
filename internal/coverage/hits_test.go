package coverage

import (
	"encoding/binary"
	"slices"
	"testing"
)

func logRecord(kind, scope uint32, fixed []byte, tail string) (data []byte) {
	size := (headerSize + len(fixed) + len(tail) + recordAlignment - 1) &^ (recordAlignment - 1)
	for _, number := range []uint32{uint32(size), kind, scope, uint32(len(tail))} {
		data = binary.LittleEndian.AppendUint32(data, number)
	}
	data = slices.Concat(data, fixed, []byte(tail))
	return append(data, make([]byte, size-len(data))...)
}

// killedLog has room that a thread took and never filled, and a record that was cut short before it got its kind.
var killedLog = slices.Concat(
	logRecord(scopeRecord, 2, []byte{0, 0, 0, 0, byte(testRole), 1, 0, 0}, "Shop.Tests\tEnded"),
	make([]byte, 5*recordAlignment),
	logRecord(0, 0, nil, "half a record"),
	logRecord(scopeRecord, 3, []byte{0, 0, 0, 0, byte(testRole), 0, 0, 0}, "Shop.Tests\tKilled"),
	logRecord(methodRecord, 3, append([]byte{7}, make([]byte, methodSize-headerSize-1)...), "\x01\x00"),
)

func readBytes(data []byte) *Log {
	r := logReader{log: &Log{}, calls: map[uint32]*call{}}
	r.readChunk(data)
	return r.log
}

func TestTheLogOfAKilledHostIsReadPastItsGaps(t *testing.T) {
	log := readBytes(killedLog)
	running := log.Running([]Test{{Type: "Shop.Tests", Method: "Ended"}, {Type: "Shop.Tests", Method: "Killed"}})
	if len(running) != 1 || running[0].Method != "Killed" || log.incomplete || string(log.calls[1].flags[7]) != "\x01\x00" {
		t.Errorf("running %v, in %+v", running, log)
	}
	if !readBytes(killedLog[:len(killedLog)-recordAlignment]).incomplete {
		t.Error("a log that has lost its end counts as complete")
	}
}

func FuzzLog(f *testing.F) {
	f.Add(killedLog)
	f.Fuzz(func(t *testing.T, data []byte) {
		b := &build{Modules: []digest{1}, modules: []*module{{Methods: []method{{ID: 7, Spans: make([]int, 2*spanSize)}}}}}
		b.index()
		r := newRun(b, readBytes(data), []Test{{ID: "1", Type: "Shop.Tests", Method: "Killed", Outcome: Passed}})
		// Whatever the log holds, an edit of every method must reach a test, unless that has run none.
		test := r.Tests["1"]
		ranNone := !test.Unseen && !slices.ContainsFunc(test.Own, func(own int32) bool { return len(r.Scopes[own].Hits) > 0 })
		if !ranNone && !r.reachedBy(change{b, edits{any: true, methods: map[uint64]bool{7: true}}})(test) {
			t.Error("the test is not reached")
		}
	})
}
