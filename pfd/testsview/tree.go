package testsview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/cockpit/tests"
)

// node is a project, a class, a method with rows, or a test.
type node struct {
	key, label string
	depth      int
	children   []*node
	// tests are all those at or below the node.
	tests    []*tests.Test
	tally    tests.Tally
	duration time.Duration
}

func (n *node) isTest() bool { return n.children == nil }

// child gives the child with a key, and adds it if it is new. known holds the nodes of the whole tree.
func (n *node) child(known map[string]*node, key, label string) *node {
	if known[key] == nil {
		known[key] = &node{key: key, label: label, depth: n.depth + 1}
		n.children = append(n.children, known[key])
	}
	return known[key]
}

func (n *node) add(test *tests.Test) {
	n.tests, n.duration = append(n.tests, test), n.duration+test.Duration
	n.tally.Add(test)
}

// newTree arranges the tests that pass a filter. The root itself is not shown.
func newTree(all []*tests.Test, filter string) *node {
	root, known := &node{depth: -1}, map[string]*node{}
	words := strings.Fields(strings.ToLower(filter))
	for _, test := range all {
		if slices.ContainsFunc(words, func(word string) bool { return !fits(test, word) }) {
			continue
		}
		title := test.ProjectName
		if test.Framework != "" {
			title += " (" + test.Framework + ")"
		}
		project := root.child(known, test.Project+test.Framework, title)
		className := strings.ReplaceAll(strings.TrimPrefix(test.Type, test.ProjectName+"."), "+", ".")
		class := project.child(known, project.key+"/"+test.Type, cmp.Or(className, "Other tests"))
		path, label := []*node{root, project, class}, cmp.Or(test.DisplayName, test.Method)
		if row := test.Row(); row != "" {
			path, label = append(path, class.child(known, "rows of "+test.MethodID, label)), row
		}
		for _, step := range append(path, path[len(path)-1].child(known, test.ID, label)) {
			step.add(test)
		}
	}
	return root
}

// fits reports whether a test has a word in its names or traits, or is in the state that a word such as "@failed" names.
func fits(test *tests.Test, word string) bool {
	if state, isState := strings.CutPrefix(word, "@"); isState {
		return strings.HasPrefix(string(test.State), state) || test.Outdated && strings.HasPrefix("outdated", state)
	}
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
	return test.Matches(word) || has(test.DisplayName) || slices.ContainsFunc(test.Traits, has)
}

// visible lists the nodes below n whose parents are all open.
func (n *node) visible(isOpen func(*node) bool) (rows []*node) {
	for _, child := range n.children {
		rows = append(rows, child)
		if !child.isTest() && isOpen(child) {
			rows = append(rows, child.visible(isOpen)...)
		}
	}
	return rows
}

// pathTo gives the keys of the nodes above a test.
func (n *node) pathTo(id string) (keys []string) {
	for _, child := range n.children {
		if !child.isTest() && slices.ContainsFunc(child.tests, func(test *tests.Test) bool { return test.ID == id }) {
			return append(child.pathTo(id), child.key)
		}
	}
	return nil
}
