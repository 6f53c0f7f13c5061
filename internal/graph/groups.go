package graph

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// Group is the kind of a node that holds projects, or other groups. Only the EFB has groups.
const Group = "group"

// TestsGroup is the label of the group that holds the test projects.
const TestsGroup = "Tests"

const (
	// MostSideBySide is how many projects and groups one monitor shows at reading size.
	MostSideBySide = 30
	// fewTests is how many test projects may stand among the others without a group of their own.
	fewTests = 4
)

// TestProjects finds the test projects, and those that only serve tests: projects that are named or filed as tests, and
// that no other kind of project refers to. folders gives each project's solution folder, by its id.
func TestProjects(all Map, folders map[string]string) map[string]bool {
	tests, presumed := map[string]bool{}, map[string]bool{}
	for _, node := range all.Nodes {
		filed := slices.ContainsFunc(strings.Split(strings.ToLower(folders[node.ID]), "/"),
			func(folder string) bool { return folder == "test" || folder == "tests" })
		switch {
		case node.Kind != Project:
		case node.Construct == "test":
			tests[node.ID] = true
		case filed || strings.HasSuffix(node.Label, "Tests"):
			tests[node.ID], presumed[node.ID] = true, true
		}
	}
	for settled := false; !settled; {
		settled = true
		for _, edge := range all.Edges {
			if presumed[edge.To] && tests[edge.To] && !tests[edge.From] {
				delete(tests, edge.To)
				settled = false
			}
		}
	}
	return tests
}

// WithoutProjects leaves out some projects and all that they hold.
func WithoutProjects(all Map, projects map[string]bool) Map {
	dropped := maps.Clone(projects)
	for _, level := range Levels()[1:] {
		for _, node := range all.Nodes {
			if node.Kind == level && dropped[node.Parent] {
				dropped[node.ID] = true
			}
		}
	}
	return all.keep(func(n Node) bool { return !dropped[n.ID] })
}

// member is a project or a group, while groups are formed.
type member struct {
	// id is empty for a group.
	id    string
	label string
	// folder and name are the parts of the solution folder and of the dotted name that no group has used yet.
	folder, name []string
	members      []member
}

// Grouped puts projects into groups, so that no node opens into more than MostSideBySide projects and groups. It goes by
// solution folder, then by the parts of the names, and at last by the alphabet. Tests are kept apart, so showing them
// regroups nothing else. If split is false, only the tests are grouped.
func Grouped(all Map, folders map[string]string, tests map[string]bool, split bool) Map {
	var top, testing []member
	for _, node := range all.Nodes {
		if node.Kind != Project {
			continue
		}
		m := member{id: node.ID, label: node.Label, name: strings.Split(node.Label, "."),
			folder: strings.FieldsFunc(folders[node.ID], func(r rune) bool { return r == '/' })}
		if tests[node.ID] {
			testing = append(testing, m)
		} else {
			top = append(top, m)
		}
	}
	if split {
		top = divide(top)
	}
	if len(testing) > fewTests {
		testing = []member{groupOf(TestsGroup, testing)}
	}
	index := all.Index()
	all.Nodes = slices.Clone(all.Nodes)
	var add func(members []member, parent string)
	add = func(members []member, parent string) {
		for _, m := range members {
			if m.id != "" {
				all.Nodes[index[m.id]].Parent = parent
				continue
			}
			id := cmp.Or(parent, "g:") + "/" + m.label
			for index[id] > 0 { // a folder and a part of a name may be spelled alike
				id += "+"
			}
			index[id] = len(all.Nodes)
			all.Nodes = append(all.Nodes, Node{ID: id, Kind: Group, Label: m.label, Parent: parent})
			add(m.members, id)
		}
	}
	add(append(top, testing...), "")
	return all
}

func groupOf(label string, members []member) member {
	if len(members) > MostSideBySide {
		members = divide(members)
	}
	return member{label: label, members: members}
}

func divide(members []member) []member {
	whole := len(members)
	members = gather(members, func(m *member) *[]string { return &m.folder })
	if len(members) == whole || len(members) > MostSideBySide {
		members = gather(members, func(m *member) *[]string { return &m.name })
	}
	if len(members) <= MostSideBySide {
		return members
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(strings.ToLower(a.label), strings.ToLower(b.label)) })
	var ranges []member
	size := max(int(math.Ceil(math.Sqrt(float64(len(members))))), (len(members)+MostSideBySide-1)/MostSideBySide)
	for part := range slices.Chunk(members, size) {
		if len(part) == 1 {
			ranges = append(ranges, part[0])
		} else {
			ranges = append(ranges, groupOf(part[0].label+" – "+part[len(part)-1].label, part))
		}
	}
	return ranges
}

// gather makes a group of the projects whose paths begin alike. A beginning that nearly all of them share tells nothing,
// so it is passed over.
func gather(members []member, path func(*member) *[]string) []member {
	var gathered []member
	alike := map[string][]member{}
	for _, m := range members {
		if rest := path(&m); len(*rest) == 0 {
			gathered = append(gathered, m)
		} else {
			first := (*rest)[0]
			*rest = (*rest)[1:]
			alike[first] = append(alike[first], m)
		}
	}
	for _, first := range slices.Sorted(maps.Keys(alike)) {
		switch same := alike[first]; {
		case len(same) == 1:
			gathered = append(gathered, same[0])
		case 10*len(same) >= 9*len(members):
			gathered = append(gathered, gather(same, path)...)
		default:
			gathered = append(gathered, groupOf(first, same))
		}
	}
	return gathered
}
