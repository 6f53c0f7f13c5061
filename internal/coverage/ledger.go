// Package coverage knows which statements each test has run, and so which tests an edit can reach.
//
// The .NET tracer's weaver gives every method of the workspace a fingerprint and probes. A test host logs the methods
// and statements of each test (hits.go), and the Ledger keeps the latest record of each test (run.go). After a build,
// a test is affected if a method that it depends on has lost its fingerprint (impact.go). Before a build, the edited
// text tells which methods may have changed (edits.go). Any change outside the methods' bodies affects every test.
package coverage

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/store"
	"flightdeck/internal/tracing/tracer"
)

// The ledger lies in the workspace's cache. Whatever cannot be read there is forgotten, and its tests then count as affected.
const (
	// format needs a new number when the stored types change. Each version of the weaver has a ledger of its own too.
	format                      = "1"
	programEnding, moduleEnding = ".program", ".module"
	scannerFile                 = "files"
)

// Ledger is the coverage of one workspace's tests. Its methods may be called from any goroutine.
type Ledger struct {
	root, folder string
	scanner      scanner
	load         func()

	mu       sync.Mutex
	programs map[string]*program // by test assembly
	// modules holds nil for an assembly that has no probes.
	modules map[digest]*module
	// unsaved are the programs that Save has to write.
	unsaved map[string]bool
}

// A program is one test assembly. It is replaced as a whole, so a reader needs no lock.
type program struct {
	Assembly string
	// Build is the latest that the ledger has seen.
	Build *build
	Runs  []*run
}

// NewLedger returns at once, and reads what earlier runs have stored when it is first asked.
func NewLedger(root string) *Ledger {
	l := &Ledger{
		root: root, scanner: scanner{Known: map[string]scanned{}},
		programs: map[string]*program{}, modules: map[digest]*module{}, unsaved: map[string]bool{},
	}
	l.load = sync.OnceFunc(l.read)
	return l
}

func (l *Ledger) read() {
	l.folder = filepath.Join(store.WorkspaceCacheDir(l.root), "coverage", format+"-"+tracer.DotNetVersion())
	var known map[string]scanned
	if l.readFile(scannerFile, &known) && known != nil {
		l.scanner.Known = known
	}
	entries, _ := os.ReadDir(l.folder)
	for _, entry := range entries {
		p := &program{}
		if !strings.HasSuffix(entry.Name(), programEnding) || !l.readFile(entry.Name(), p) || p.Build == nil {
			continue
		}
		for _, image := range p.Build.Modules {
			m, _ := l.module(image)
			p.Build.modules = append(p.Build.modules, m)
		}
		if !slices.Contains(p.Build.modules, nil) {
			p.Build.index()
			l.programs[p.Assembly] = p
		}
	}
}

func (l *Ledger) readFile(name string, value any) bool {
	data, err := os.ReadFile(filepath.Join(l.folder, name))
	return err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(value) == nil
}

// writeFile does not wait for the disk, as store.Write would for each of many projects. A run's verdict waits for it.
func (l *Ledger) writeFile(name string, value any) error {
	file, err := os.CreateTemp(l.folder, "writing")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(value), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return robustio.Rename(file.Name(), filepath.Join(l.folder, name))
}

// makeFolder removes the ledgers of other versions when it first makes this one.
func (l *Ledger) makeFolder() error {
	if _, err := os.Stat(l.folder); err != nil {
		_ = store.RemoveAll(filepath.Dir(l.folder)) // they only take room
	}
	return store.MakeDir(l.folder)
}

func moduleFile(image digest) string { return fmt.Sprintf("%016x%s", uint64(image), moduleEnding) }

// module finds an assembly by its digest. It gives nil for one that is known to have no probes.
func (l *Ledger) module(image digest) (m *module, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m, found = l.modules[image]
	if stored := (&module{}); !found && l.readFile(moduleFile(image), stored) {
		m, found = stored, true
		l.modules[image] = m
	}
	return m, found
}

func (l *Ledger) addModules(assemblies []string, covered tracer.Covered) error {
	for _, assembly := range assemblies {
		image := l.scanner.digest(assembly)
		m, _ := l.module(image)
		if file, hasProbes := covered.Maps[assembly]; hasProbes && (m == nil || !m.hasAllSource()) {
			var err error
			if m, err = readModule(file); err != nil {
				return err
			}
			_ = os.Remove(filepath.Join(l.folder, moduleFile(image))) // Save writes the new one
		}
		l.mu.Lock()
		l.modules[image] = m
		l.mu.Unlock()
	}
	return nil
}

// change replaces a program with a changed copy.
func (l *Ledger) change(assembly string, apply func(*program)) {
	l.load()
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := program{Assembly: assembly}
	if old := l.programs[assembly]; old != nil {
		changed = *old
	}
	apply(&changed)
	if changed.Build != nil {
		l.programs[assembly], l.unsaved[assembly] = &changed, true
	}
}

func (l *Ledger) all() map[string]*program {
	l.load()
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.programs)
}

// Record replaces what is known of some tests with what a log says. Tests without an outcome are left as they were.
func (l *Ledger) Record(b *Build, log *Log, tests []Test) {
	added := newRun(b.build, log, slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return t.Outcome == NoOutcome }))
	l.change(b.assembly, func(p *program) {
		p.keep(func(old Test) bool { return added.Tests[old.ID] == nil })
		p.Runs = append(p.Runs, added)
	})
}

// Keep forgets the tests of an assembly that are not wanted, such as those that have been deleted.
func (l *Ledger) Keep(assembly string, wanted func(Test) bool) {
	l.change(assembly, func(p *program) { p.keep(wanted) })
}

func (p *program) keep(wanted func(Test) bool) {
	var runs []*run
	for _, old := range p.Runs {
		kept := *old
		kept.Tests = maps.Clone(old.Tests)
		maps.DeleteFunc(kept.Tests, func(_ string, r *record) bool { return !wanted(r.Test) })
		if len(kept.Tests) > 0 {
			runs = append(runs, &kept)
		}
	}
	p.Runs = runs
}

// Assemblies lists the test assemblies that the ledger knows.
func (l *Ledger) Assemblies() []string { return slices.Sorted(maps.Keys(l.all())) }

// Forget drops all that is known of a test assembly.
func (l *Ledger) Forget(assembly string) {
	l.load()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.programs, assembly)
	delete(l.unsaved, assembly)
	_ = os.Remove(filepath.Join(l.folder, store.Key(assembly)+programEnding)) // there may be none
}

// Save stores what has changed, and drops the modules that no program needs any more.
func (l *Ledger) Save() (err error) {
	l.load()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unsaved) == 0 {
		return nil
	}
	if err := l.makeFolder(); err != nil {
		return err
	}
	needed := map[string]*module{}
	for _, p := range l.programs {
		for i, image := range p.Build.Modules {
			needed[moduleFile(image)] = p.Build.modules[i]
		}
	}
	maps.DeleteFunc(l.modules, func(image digest, m *module) bool { return m != nil && needed[moduleFile(image)] == nil })
	entries, _ := os.ReadDir(l.folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), moduleEnding) && needed[entry.Name()] == nil {
			_ = os.Remove(filepath.Join(l.folder, entry.Name()))
		}
		delete(needed, entry.Name())
	}
	for name, m := range needed {
		err = errors.Join(err, l.writeFile(name, m))
	}
	for assembly := range l.unsaved {
		err = errors.Join(err, l.writeFile(store.Key(assembly)+programEnding, l.programs[assembly]))
	}
	clear(l.unsaved)
	l.scanner.mu.Lock()
	defer l.scanner.mu.Unlock()
	return errors.Join(err, l.writeFile(scannerFile, l.scanner.Known))
}
