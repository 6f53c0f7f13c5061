package canvas

import (
	"math"
	"slices"
)

const (
	// The size of a node, and the distance between the middles of neighbours.
	nodeWidth, nodeHeight = 200, 66
	columnStep, rowStep   = 230, 130
	// perRow keeps many services that start together from making one long line.
	perRow = 4
)

// Arranged puts the services in rows, from the first to start down to the last.
func (c Canvas) Arranged() Canvas {
	depth := map[string]int{}
	for changed, round := true, 0; changed && round < len(c.Nodes); round++ {
		changed = false
		for _, edge := range c.Edges {
			if depth[edge.To] <= depth[edge.From] {
				depth[edge.To], changed = depth[edge.From]+1, true
			}
		}
	}
	levels := map[int][]string{}
	deepest := 0
	for _, name := range c.Names() {
		levels[depth[name]], deepest = append(levels[depth[name]], name), max(deepest, depth[name])
	}
	y := 0.0
	for level := range deepest + 1 {
		for row := range slices.Chunk(levels[level], perRow) {
			for i, name := range row {
				c = c.Place(name, (float64(i)-float64(len(row)-1)/2)*columnStep, y)
			}
			y += rowStep
		}
	}
	return c
}

// Add puts a service on the first free place, unless the service is on the canvas already.
func (c Canvas) Add(service string) Canvas {
	var left, top float64
	for i, node := range c.Nodes {
		if i == 0 {
			left, top = node.X, node.Y
		}
		left, top = min(left, node.X), min(top, node.Y)
	}
	for i := 0; !c.Has(service); i++ {
		x, y := left+float64(i%(perRow-1))*columnStep, top+float64(i/(perRow-1))*rowStep
		if !slices.ContainsFunc(c.Nodes, func(n Node) bool {
			return math.Abs(n.X-x) < columnStep && math.Abs(n.Y-y) < nodeHeight*1.5
		}) {
			c = c.Place(service, x, y)
		}
	}
	return c
}
