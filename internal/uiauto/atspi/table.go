package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
	"sync"

	"flightdeck/internal/uiauto"
)

const (
	// longList is more rows than a screen shows. A table that is not longer is read whole, even if only the rows in
	// view are wanted.
	longList = 100
	// mostColumns limits how many cells of a row are read.
	mostColumns = 64
)

// grid is a table as it was when its rows were listed.
type grid struct {
	object
	rows, columns int
	rowType       string
}

func (n *node) grid(ctx context.Context, k *kind) (*grid, error) {
	rows, rowsErr := property[int32](ctx, n.object, "Table", "NRows")
	columns, err := property[int32](ctx, n.object, "Table", "NColumns")
	g := &grid{n.object, int(max(0, rows)), int(min(columns, mostColumns)), "DataItem"}
	if k.role == roleTreeTable {
		g.rowType = "TreeItem"
	}
	return g, cmp.Or(rowsErr, err)
}

// rows lists a table's column headers, and then its rows.
func (n *node) rows(ctx context.Context, limit int, inView bool) (children []uiauto.Node, total int, err error) {
	g, err := n.grid(ctx, n.kind.Load())
	if err != nil {
		return nil, 0, err
	}
	for column := range int32(g.columns) {
		if header, err := n.follow(ctx, "Table.GetColumnHeader", column); err == nil {
			children = append(children, &node{object: header})
		} else if !missing(err) {
			return nil, 0, err
		}
	}
	total, from, to := len(children)+g.rows, 0, g.rows
	if inView && g.rows > longList {
		from, to, err = g.inView(ctx)
		if err != nil {
			return nil, 0, err
		}
	}
	for index := from; index < to && len(children) < limit; index++ {
		children = append(children, &row{grid: g, index: int32(index)})
	}
	return children[:min(limit, len(children))], total, nil
}

// inView returns a range of rows that includes those on the screen.
func (g *grid) inView(ctx context.Context) (from, to int, err error) {
	const inset, step, headerRoom = 4, 12, 96
	bounds, err := g.bounds(ctx)
	if err != nil || bounds.Empty() {
		return 0, 0, err
	}
	for y := inset; y < min(headerRoom, bounds.Dy()); y += step {
		cell, err := g.follow(ctx, "Component.GetAccessibleAtPoint", int32(bounds.Min.X+inset), int32(bounds.Min.Y+y),
			uint32(0))
		var index, row int32
		var place image.Rectangle
		if err == nil {
			index, err = ask[int32](ctx, cell, "Accessible.GetIndexInParent")
		}
		if err == nil {
			row, err = ask[int32](ctx, g.object, "Table.GetRowAtIndex", index)
		}
		if err == nil {
			place, err = cell.bounds(ctx)
		}
		if optional(err) != nil {
			return 0, 0, err
		} else if err == nil && row >= 0 && !place.Empty() {
			return max(0, int(row)-1), min(g.rows, int(row)+bounds.Dy()/place.Dy()+2), nil
		}
	}
	return 0, longList, nil
}

// row implements uiauto.Node for a row of a table, for which AT-SPI has no object. The row is named after its first
// cell that has text.
type row struct {
	*grid
	index int32

	mu    sync.Mutex
	cells []*cell // once the cells are found, they stay with their row even if the table is sorted
}

// cell remembers the description that its row has just read, so that the walk need not ask for it again.
type cell struct {
	*node
	fresh chan uiauto.Properties
}

func (c *cell) Describe(ctx context.Context) (uiauto.Properties, error) {
	select {
	case p := <-c.fresh:
		return p, nil
	default:
		return c.node.Describe(ctx)
	}
}

func (r *row) findCells(ctx context.Context) ([]*cell, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cells != nil {
		return r.cells, nil
	}
	var cells []*cell
	for column := range int32(r.columns) {
		if found, err := r.follow(ctx, "Table.GetAccessibleAt", r.index, column); err == nil {
			cells = append(cells, &cell{&node{object: found}, make(chan uiauto.Properties, 1)})
		} else if !missing(err) {
			return nil, err
		}
	}
	r.cells = cells
	if len(cells) == 0 {
		return nil, uiauto.ErrGone
	}
	return cells, nil
}

func (r *row) Describe(ctx context.Context) (uiauto.Properties, error) {
	p := uiauto.Properties{ControlType: r.rowType, ClassName: "table row", Patterns: []string{"SelectionItem"}}
	r.mu.Lock()
	isFirst := r.cells == nil
	r.mu.Unlock()
	cells, err := r.findCells(ctx)
	for _, c := range cells {
		described, err := c.node.Describe(ctx)
		if err != nil {
			return p, err
		} else if isFirst {
			select {
			case c.fresh <- described:
			default:
			}
		}
		p.Name, p.Enabled, p.Showing = cmp.Or(p.Name, described.Name), p.Enabled || described.Enabled, p.Showing ||
			described.Showing
		p.Bounds = p.Bounds.Union(described.Bounds)
	}
	return p, err
}

func (r *row) Children(ctx context.Context, limit int, _ bool) (children []uiauto.Node, total int, err error) {
	cells, err := r.findCells(ctx)
	for _, c := range cells[:min(limit, len(cells))] {
		children = append(children, c)
	}
	return children, len(cells), err
}

func (r *row) Do(ctx context.Context, action uiauto.Action) error {
	cells, err := r.findCells(ctx)
	if err != nil {
		return err
	}
	// A row's action is the action of its text cell, and not that of a check box before the text.
	hasText := slices.IndexFunc(cells, func(c *cell) bool { k, err := c.identify(ctx); return err == nil && k.has("Text") })
	return cells[max(0, hasText)].Do(ctx, action)
}

func (*row) Text(context.Context) (string, string, error) { return "", "", uiauto.ErrUnsupported }
func (*row) SetText(context.Context, string) error        { return uiauto.ErrUnsupported }
func (*row) Select(context.Context, []int, bool) error    { return uiauto.ErrUnsupported }
func (*row) Selection(context.Context) ([]int, uiauto.Node, int, error) {
	return nil, nil, 0, uiauto.ErrUnsupported
}
