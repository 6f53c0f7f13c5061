package changes

import (
	"slices"
	"strings"

	"flightdeck/internal/graph"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// Flow is a flow map in both versions. A version that lacks the member has no nodes.
type Flow struct {
	Before, After graph.Map
	// OldMarks and NewMarks say by a node's id that the step was Removed or Added, or has been Modified, as a call with
	// other arguments has.
	OldMarks, NewMarks map[string]string
}

// flowsOf marks the steps of each pair of maps. It keeps the pairs that differ, or else the first.
func flowsOf(pairs []roslyn.FlowPair, before, after text.Snapshot) (flows []Flow) {
	for _, pair := range pairs {
		flows = append(flows, markSteps(pair, before, after))
	}
	isSame := func(f Flow) bool { return len(f.OldMarks)+len(f.NewMarks) == 0 }
	if differing := slices.DeleteFunc(slices.Clone(flows), isSame); len(differing) > 0 {
		return differing
	}
	return flows[:min(len(flows), 1)]
}

func markSteps(pair roslyn.FlowPair, before, after text.Snapshot) Flow {
	f := Flow{OldMarks: map[string]string{}, NewMarks: map[string]string{}}
	olds, nows := stepsOf(pair.Before), stepsOf(pair.After)
	// Steps are aligned by their code first, so that of two calls of one method the right one counts as new.
	for _, hunk := range text.DiffLines(describe(olds, &before), describe(nows, &after)) {
		gone, come := olds[hunk.Old-1:][:hunk.OldCount], nows[hunk.New-1:][:hunk.NewCount]
		mark(f.OldMarks, gone, Modified)
		mark(f.NewMarks, come, Modified)
		for _, inner := range text.DiffLines(describe(gone, nil), describe(come, nil)) {
			mark(f.OldMarks, gone[inner.Old-1:][:inner.OldCount], Removed)
			mark(f.NewMarks, come[inner.New-1:][:inner.NewCount], Added)
		}
	}
	if old, now := returnsOf(pair.Before), returnsOf(pair.After); len(old) == 1 && len(now) == 1 && old[0].Returns != now[0].Returns {
		f.OldMarks[old[0].To], f.NewMarks[now[0].To] = Modified, Modified
	}
	f.Before, f.After = declutter(pair.Before, f.OldMarks), declutter(pair.After, f.NewMarks)
	return f
}

func stepsOf(m graph.Map) []graph.Node {
	return slices.DeleteFunc(slices.Clone(m.Nodes), func(n graph.Node) bool {
		return n.Kind == graph.Entry || n.Kind == graph.Exit || n.Kind == graph.Merge && n.Label == ""
	})
}

func returnsOf(m graph.Map) []graph.Edge {
	return slices.DeleteFunc(slices.Clone(m.Edges), func(e graph.Edge) bool { return e.Returns == "" })
}

// describe writes each step as a line, with its code if the file's text is given. The code of a loop or a catch is left
// out, because it holds the steps inside.
func describe(steps []graph.Node, in *text.Snapshot) (lines []string) {
	for _, n := range steps {
		line := strings.Join([]string{n.Kind, n.Construct, n.Label}, " ")
		if in != nil && n.Kind != graph.Catch && n.Construct != graph.ConstructLoop {
			code := in.Slice(in.Offset(text.Position{Line: n.Line, Column: n.Column}), in.Offset(text.Position{Line: n.EndLine, Column: n.EndColumn}))
			line += strings.Join(strings.Fields(code), "")
		} else if in != nil {
			line += n.Detail
		}
		lines = append(lines, line)
	}
	return lines
}

func mark(marks map[string]string, steps []graph.Node, change string) {
	for _, step := range steps {
		marks[step.ID] = change
	}
}

// declutter drops the noise of a map, but never a marked step. No callee can be opened on these maps.
func declutter(m graph.Map, marks map[string]string) graph.Map {
	m.Nodes = slices.Clone(m.Nodes)
	for i, node := range m.Nodes {
		m.Nodes[i].Target, m.Nodes[i].Implementations = nil, nil
		if marks[node.ID] != "" {
			m.Nodes[i].Noise = ""
		}
	}
	quiet := graph.Declutter(m, graph.DeclutterNormal)
	kept := quiet.Index()
	for id := range marks {
		if _, isKept := kept[id]; !isKept {
			return m
		}
	}
	return quiet
}
