package graph

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// WriteDOT writes a map in Graphviz's language.
func WriteDOT(w io.Writer, m Map) error {
	out := &strings.Builder{}
	fmt.Fprintf(out, "digraph %s {\n  node [shape=box, style=rounded, fontname=\"sans-serif\"];\n  edge "+
		"[fontname=\"sans-serif\"];\n", quote(m.Scope))
	if m.Truncated {
		fmt.Fprintf(out, "  label=%s;\n", quote("truncated by profile "+m.Profile))
	}
	for _, node := range m.Nodes {
		fmt.Fprintf(out, "  %s [%s];\n", quote(node.ID), dotNode(node))
	}
	var breakers []Edge
	if m.IsSolution() {
		breakers = Breakers(m)
	}
	for _, edge := range m.Edges {
		edge.Cycle = slices.Contains(breakers, edge)
		fmt.Fprintf(out, "  %s -> %s [%s];\n", quote(edge.From), quote(edge.To), dotEdge(edge))
	}
	if entry := m.entry(); entry.ID != "" {
		for _, caller := range m.Callers {
			fmt.Fprintf(out, "  %s [%s, color=gray];\n  %[1]s -> %[3]s [color=gray];\n", quote(caller.ID),
				dotNode(caller), quote(entry.ID))
		}
	}
	fmt.Fprintln(out, "}")
	_, err := io.WriteString(w, out.String())
	return err
}

func dotNode(n Node) string {
	shape := cmp.Or(map[string]string{Entry: "oval", Branch: "diamond", Exit: "doublecircle", Cause: "note"}[n.Kind], "box")
	if n.Kind == Merge && n.Folded == 0 {
		shape = "point"
	}
	label := n.Label
	if n.Kind == Await && !strings.HasPrefix(label, Await) {
		label = Await + " " + label
	}
	return fmt.Sprintf("label=%s, shape=%s, tooltip=%s", quote(label), shape, quote(cmp.Or(n.Detail, n.Symbol, n.Kind)))
}

func dotEdge(e Edge) string {
	attributes := "label=" + quote(e.Label)
	if e.Weight > 0 {
		attributes = "label=" + strconv.Itoa(e.Weight)
	}
	attributes += map[string]string{Loop: ", constraint=false, style=dashed", Cause: ", color=red, style=dashed",
		Inherits: ", arrowhead=empty"}[e.Kind]
	if e.Cycle {
		attributes += ", color=orange, xlabel=cycle"
	}
	return attributes
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", "")

func quote(text string) string { return `"` + dotEscapes.Replace(text) + `"` }
