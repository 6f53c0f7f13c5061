package coverage

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
)

// The log is written by Hook/Coverage/HitLog.cs of the .NET tracer. Each record starts with four 32-bit numbers: its
// size, its kind, its scope, and the length of the text or the flags that end it.
const (
	scopeRecord = 1 + iota
	methodRecord
	argumentRecord
	statusRecord

	headerSize, scopeSize, methodSize = 16, 24, 40
	recordAlignment                   = 8
)

// A role says for whom the code in a scope runs.
type role byte

const (
	sharedRole role = iota // a static initialiser, the start of a server, or anything else outside the tests
	classRole              // a test class's constructor, set-up or tear-down
	testRole
)

// A call is one call of a test, or of set-up, as the host has logged it.
type call struct {
	role        role
	class, name string
	outer       *call
	ended       bool
	arguments   []string // each starts with "=", unless its value is not known
	flags       map[uint64][]byte
}

// Log is what the hosts of one test assembly have recorded in one run.
type Log struct {
	calls []*call
	// incomplete means that some of the user's code has run without being recorded.
	incomplete bool
}

// ReadLog reads the log that one host has written into a folder. The host may have crashed, or may still be running.
// A log that cannot be read whole counts as incomplete, which makes its tests depend on everything.
func ReadLog(folder string) *Log {
	entries, err := os.ReadDir(folder)
	r := logReader{log: &Log{incomplete: err != nil}, calls: map[uint32]*call{}}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		r.log.incomplete = r.log.incomplete || err != nil
		r.readChunk(data)
	}
	return r.log
}

// Add adds the log of another host of the same assembly.
func (l *Log) Add(other *Log) {
	l.calls, l.incomplete = append(l.calls, other.calls...), l.incomplete || other.incomplete
}

type logReader struct {
	log   *Log
	calls map[uint32]*call
}

func (r logReader) readChunk(data []byte) {
	for len(data) >= headerSize {
		size := uint64(binary.LittleEndian.Uint32(data))
		switch {
		case size == 0: // unused room, or that of a thread which never came to write its record
			size = recordAlignment
		case size < headerSize || size > uint64(len(data)):
			r.log.incomplete = true
			return
		default:
			r.readRecord(data[:size])
		}
		data = data[size:]
	}
}

func (r logReader) readRecord(record []byte) {
	number := func(at int) uint32 { return binary.LittleEndian.Uint32(record[at:]) }
	kind, scope, length := number(4), number(8), uint64(number(12))
	fixed := uint64(headerSize)
	switch kind {
	case scopeRecord:
		fixed = scopeSize
	case methodRecord:
		fixed = methodSize
	}
	if fixed+length > uint64(len(record)) {
		r.log.incomplete = true
		return
	}
	tail := record[fixed : fixed+length]
	switch kind {
	case statusRecord:
		r.log.incomplete = r.log.incomplete || scope != 0
	case argumentRecord:
		r.call(scope).arguments = append(r.call(scope).arguments, string(tail))
	case scopeRecord:
		c := r.call(scope)
		c.class, c.name, _ = strings.Cut(string(tail), "\t")
		c.role, c.ended = role(record[headerSize+4]), record[headerSize+5] != 0
		if outer := number(headerSize); outer != 0 && outer < scope {
			c.outer = r.call(outer)
		}
	case methodRecord:
		if id := binary.LittleEndian.Uint64(record[headerSize:]); id != 0 {
			r.call(scope).add(id, tail)
		}
	}
}

func (r logReader) call(scope uint32) *call {
	if r.calls[scope] == nil {
		r.calls[scope] = &call{flags: map[uint64][]byte{}}
		r.log.calls = append(r.log.calls, r.calls[scope])
	}
	return r.calls[scope]
}

// add notes that a method has run. Two threads that enter a method at once may each log it.
func (c *call) add(method uint64, flags []byte) {
	known := c.flags[method]
	if len(known) != len(flags) || known == nil {
		known = make([]byte, len(flags))
		c.flags[method] = known
	}
	for i, flag := range flags {
		known[i] |= flag
	}
}

// Running picks the tests that had begun and not ended. If only a class's set-up was running, it picks those tests of
// the class that had not begun.
func (l *Log) Running(tests []Test) (running []Test) {
	byMethod := groupByMethod(tests)
	begun, settingUp := map[string]bool{}, map[string]bool{}
	for _, c := range l.calls {
		if c.role == classRole && !c.ended {
			settingUp[c.class] = true
		}
		if c.role != testRole {
			continue
		}
		begun[methodKey(c.class, c.name)] = true
		if !c.ended {
			running = append(running, rowsOf(c, byMethod[methodKey(c.class, c.name)])...)
		}
	}
	if len(running) > 0 {
		return running
	}
	for _, test := range tests {
		if settingUp[test.Type] && !begun[test.key()] {
			running = append(running, test)
		}
	}
	return running
}
