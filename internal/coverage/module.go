package coverage

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// A module is one build of one of the workspace's assemblies. It is read from the weaver's map, and never changes.
type module struct {
	Name string
	// Shape is a fingerprint of all in the assembly that is no method's body: types, signatures, constants,
	// attributes and resources.
	Shape     uint64
	Documents []document
	Methods   []method
}

// A document is a source file, as it was compiled.
type document struct {
	Path     string
	Checksum []byte
	// Text and Digest are set unless the file had changed again by the time that the map was read.
	Text   string
	Digest digest
}

type method struct {
	// ID is a fingerprint of the method's code, so a method that an edit has changed has a new one.
	ID uint64
	// Name is the name in the source, and Type the metadata name of the type that holds the compiled method.
	Name, Type string
	// Constructs marks a constructor of a class. Excluded marks code with the attribute ExcludeFromCodeCoverage.
	Constructs, Excluded bool
	// Opaque marks a method that may depend on code which runs no probes, as that of a child process does.
	Opaque bool
	// Reads and Writes name fields: Type::field is static, and Type|field is not.
	Reads, Writes []string
	// Spans has spanSize numbers for each statement.
	Spans []int
}

const spanSize = 5

// A span is a statement's place: the number of its document, its start and its end.
type span struct {
	document int
	from, to text.Position
}

func (m *method) statements() int { return len(m.Spans) / spanSize }

func (m *method) span(statement int) span {
	s := m.Spans[statement*spanSize:]
	return span{s[0], text.Position{Line: s[1], Column: s[2]}, text.Position{Line: s[3], Column: s[4]}}
}

// readModule reads a map of the weaver, and the source files that the map names.
func readModule(file string) (*module, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	m := &module{}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i := range m.Documents {
		m.Documents[i].read()
	}
	return m, nil
}

func (d *document) read() {
	d.Path = store.Resolve(d.Path)
	data, err := os.ReadFile(d.Path)
	long, short := sha256.Sum256(data), sha1.Sum(data)
	// A file that only a #line directive names has no checksum.
	if err != nil || len(d.Checksum) > 0 && !bytes.Equal(d.Checksum, long[:]) && !bytes.Equal(d.Checksum, short[:]) {
		return
	}
	d.Digest = digestOf(data)
	d.Text, _, _ = text.Decode(data) // a binary file has no statements to show
}

func (m *module) hasAllSource() bool {
	return !slices.ContainsFunc(m.Documents, func(d document) bool { return d.Digest == 0 })
}
