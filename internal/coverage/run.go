package coverage

import (
	"maps"
	"slices"
	"strings"
)

// A run is what one run of some of an assembly's tests has covered. It is kept for as long as it is the latest run of
// any test. It names methods by their fingerprints, so it also holds for a later build in which they are the same.
type run struct {
	// Context and Workspace are those of the build that ran.
	Context, Workspace digest
	// Hits are the different ways in which methods have run. Many tests take the same way through a method.
	Hits []hit
	// Scopes has the shared scope first, then one for each test class and each call of a test.
	Scopes []scope
	Links  []link
	Tests  map[string]*record // by id
}

const sharedScope = 0

type hit struct {
	Method uint64
	Name   string
	// Flags has a byte for each statement, which is 0 unless the statement ran.
	Flags string
}

type scope struct {
	Hits []int32
	// Triggered are hits of the shared scope that ran for this one, such as a static initialiser's.
	Triggered []int32
	// Opaque means that the scope may depend on any file of the workspace.
	Opaque bool
}

// A link is a field through which some scopes may have passed values to others.
type link struct {
	Field            string
	Writers, Readers []int32
}

type record struct {
	Test
	// Class is the scope of the set-up and tear-down of the test's class.
	Class int32
	// Own are the scopes of the calls that may have been the test's.
	Own []int32
	// Unseen marks a test that has left no calls in the log, so that nothing is known of what it depends on.
	Unseen bool
	// Image is the digest of the test assembly, if the test was skipped. Any change there may have ended the skipping.
	Image digest
}

// A runBuilder turns a log into a run.
type runBuilder struct {
	*run
	build *build
	// members has the calls of each scope.
	members [][]*call
	scopeOf map[*call]int32
	classes map[string]int32
	hits    map[hit]int32
}

// newRun joins a log with the tests that have a result.
func newRun(b *build, log *Log, tests []Test) *run {
	r := runBuilder{
		run:   &run{Context: b.Context, Workspace: b.Workspace, Tests: map[string]*record{}},
		build: b, members: [][]*call{nil}, scopeOf: map[*call]int32{}, classes: map[string]int32{}, hits: map[hit]int32{},
	}
	for _, test := range tests {
		r.Tests[test.ID] = &record{Test: test}
		if r.classes[test.Type] == sharedScope {
			r.classes[test.Type] = r.addScope()
		}
		r.Tests[test.ID].Class = r.classes[test.Type]
	}
	r.sortCalls(log.calls, groupByMethod(tests))
	r.Scopes = make([]scope, len(r.members))
	for _, c := range log.calls {
		r.addHits(c)
	}
	for i := range r.Scopes {
		slices.Sort(r.Scopes[i].Hits)
		r.Scopes[i].Hits = slices.Compact(r.Scopes[i].Hits)
	}
	r.Scopes[sharedScope].Opaque = r.Scopes[sharedScope].Opaque || log.incomplete
	r.Links = r.findLinks()
	return r.run
}

func (r *runBuilder) addScope() int32 {
	r.members = append(r.members, nil)
	return int32(len(r.members) - 1)
}

// sortCalls gives each call its scope, and each test its calls. A call that belongs to no test is shared.
func (r *runBuilder) sortCalls(calls []*call, byMethod map[string][]Test) {
	indexes, scopes := map[string]*rowIndex{}, map[string][]int32{}
	for _, c := range calls {
		key, scope := methodKey(c.class, c.name), int32(sharedScope)
		if c.role == classRole {
			scope = r.classes[c.class]
		} else if rows := byMethod[key]; c.role == testRole && rows != nil {
			scope = r.addScope()
			scopes[key] = append(scopes[key], scope)
			if indexes[key] == nil {
				indexes[key] = newRowIndex(rows)
			}
			for _, row := range indexes[key].rowsOf(c) {
				r.Tests[row.ID].Own = append(r.Tests[row.ID].Own, scope)
			}
		}
		r.scopeOf[c], r.members[scope] = scope, append(r.members[scope], c)
	}
	for _, test := range r.Tests {
		switch {
		case test.Outcome == Skipped:
			test.Image = r.build.Modules[0]
		case test.Own == nil:
			test.Own = scopes[test.key()]
			test.Unseen = test.Own == nil
		}
	}
}

func (r *runBuilder) addHits(c *call) {
	own := &r.Scopes[r.scopeOf[c]]
	for id, flags := range c.flags {
		m := r.build.methods[id]
		if m == nil || m.statements() != len(flags) { // the assembly was built again while the host started
			r.Scopes[sharedScope].Opaque = true
			continue
		}
		way := hit{id, m.Name, string(flags)}
		number, known := r.hits[way]
		if !known {
			number = int32(len(r.Hits))
			r.hits[way], r.Hits = number, append(r.Hits, way)
		}
		own.Hits, own.Opaque = append(own.Hits, number), own.Opaque || m.Opaque
		if c.role == sharedRole && r.scopeOf[c.outer] != sharedScope {
			outer := &r.Scopes[r.scopeOf[c.outer]]
			outer.Triggered = append(outer.Triggered, number)
		}
	}
}

// findLinks finds the fields through which scopes may depend on each other. A static field links all who write it to
// all who read it. An object's field does so only for a reader that has not made an object of that class itself, and
// so must have got one from elsewhere. If set-up has made such objects, a scope that makes its own is no writer.
func (r *runBuilder) findLinks() []link {
	made, madeBySetUp := r.constructions()
	links := map[string]*link{}
	at := func(field string) *link {
		if links[field] == nil {
			links[field] = &link{Field: field}
		}
		return links[field]
	}
	join := func(scopes *[]int32, scope int) {
		if len(*scopes) == 0 || (*scopes)[len(*scopes)-1] != int32(scope) {
			*scopes = append(*scopes, int32(scope))
		}
	}
	for i, s := range r.Scopes {
		for _, number := range s.Hits {
			m := r.build.methods[r.Hits[number].Method]
			for _, field := range m.Reads {
				if class, _, ofObject := strings.Cut(field, "|"); !ofObject || r.build.classes[class] && !made[i](class) {
					join(&at(field).Readers, i)
				}
			}
			for _, field := range m.Writes {
				if class, _, ofObject := strings.Cut(field, "|"); !ofObject || !madeBySetUp[class] || !made[i](class) {
					join(&at(field).Writers, i)
				}
			}
		}
	}
	var read []link
	for _, field := range slices.Sorted(maps.Keys(links)) {
		if len(links[field].Readers) > 0 {
			read = append(read, *links[field])
		}
	}
	return read
}

// constructions says for each scope whether it has made objects of a class. What a test class's set-up makes as often
// as its tests are called counts as made by each test. Whatever else set-up makes is in madeBySetUp.
func (r *runBuilder) constructions() (made []func(class string) bool, madeBySetUp map[string]bool) {
	counts, testCalls := make([]map[string]int, len(r.members)), map[int32]int{}
	for i, calls := range r.members {
		counts[i] = map[string]int{}
		for _, c := range calls {
			for class := range r.classesMadeBy(c) {
				counts[i][class]++
			}
			if c.role == testRole && i != sharedScope {
				testCalls[r.classes[c.class]]++
			}
		}
	}
	madeBySetUp = map[string]bool{}
	for i, calls := range r.members {
		isTest := i != sharedScope && len(calls) > 0 && calls[0].role == testRole
		setUp := int32(i)
		if isTest {
			setUp = r.classes[calls[0].class]
		}
		made = append(made, func(class string) bool {
			return counts[i][class] > 0 || isTest && counts[setUp][class] >= testCalls[setUp]
		})
		for class, count := range counts[i] {
			if !isTest && (i == sharedScope || count < testCalls[setUp]) {
				madeBySetUp[class] = true
			}
		}
	}
	return made, madeBySetUp
}

func (r *runBuilder) classesMadeBy(c *call) map[string]bool {
	classes := map[string]bool{}
	for id := range c.flags {
		if m := r.build.methods[id]; m != nil && m.Constructs {
			classes[m.Type] = true
		}
	}
	return classes
}
