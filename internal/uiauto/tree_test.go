package uiauto

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

// model is a tree in memory, which counts how often it is described.
type model struct {
	bareWindow
	Properties
	children  []*model
	described *atomic.Int64
}

func (m *model) Describe(context.Context) (Properties, error) {
	m.described.Add(1)
	return m.Properties, nil
}

func (m *model) Children(_ context.Context, limit int, _ bool) (nodes []Node, total int, err error) {
	for _, child := range m.children[:min(limit, len(m.children))] {
		nodes = append(nodes, child)
	}
	return nodes, len(m.children), nil
}

type modelDesktop struct {
	Desktop
	root *model
}

var modelBounds = image.Rect(100, 100, 500, 400)

func (d modelDesktop) Roots(context.Context) ([]Node, error) { return []Node{d.root}, nil }
func (modelDesktop) Windows() ([]Window, error)              { return []Window{{ID: 1, Bounds: modelBounds}}, nil }

func element(controlType, name string, children ...*model) *model {
	return &model{Properties: Properties{ControlType: controlType, Name: name, Bounds: modelBounds, Enabled: true,
		Showing: true}, children: children, described: new(atomic.Int64)}
}

func program(children ...*model) *Program {
	return New(modelDesktop{root: element("Window", "", children...)})
}

// shown is the plain way to say which children an element has.
func (m *model) shown() (children []*model) {
	for _, child := range m.children {
		if child.Layout && !child.Absent {
			children = append(children, child.shown()...)
		} else if !child.Absent {
			children = append(children, child)
		}
	}
	return children
}

func TestTreeIsTheModelWithinItsLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		models := []*model{element("Window", "")}
		for i := range rapid.IntRange(0, 60).Draw(t, "size") {
			m, parent := element("Button", fmt.Sprint(i)), rapid.SampledFrom(models).Draw(t, "parent")
			m.Layout, m.Absent = rapid.IntRange(0, 2).Draw(t, "layout") == 0, rapid.IntRange(0, 4).Draw(t, "absent") == 4
			parent.children, models = append(parent.children, m), append(models, m)
		}
		depth, limit := rapid.IntRange(0, 5).Draw(t, "depth"), rapid.IntRange(0, 8).Draw(t, "children")
		tree, err := New(modelDesktop{root: models[0]}).Tree(context.Background(), Selector{}, depth, limit)
		if err != nil {
			t.Fatal(err)
		}
		var compare func(*Element, *model, int)
		compare = func(e *Element, m *model, level int) {
			whole := m.shown()
			want := whole[:min(len(whole), limit, (depth-level)*limit)]
			if e.Name != m.Name || len(e.Children) != len(want) ||
				len(want) < len(whole) && (e.ChildCount <= len(want) || !tree.Cut) {
				t.Fatalf("%s has %d of %d children; %s has %d of %d", e, len(e.Children), e.ChildCount, m.Name,
					len(want), len(whole))
			}
			for i := range want {
				compare(e.Children[i], want[i], level+1)
			}
		}
		compare(tree.Windows[0], models[0], 0)
	})
}

func TestLimitsBoundTheWork(t *testing.T) {
	endless := element("Pane", "")
	endless.children = slices.Repeat([]*model{endless}, 1000)
	for _, c := range []struct{ depth, children, most int }{{2, 5, 5 + 25}, {0, 1000, 0}, {MostDepth, 1000, MostElements}} {
		endless.described.Store(0)
		tree, err := program(endless.children...).Tree(t.Context(), Selector{}, c.depth, c.children)
		if got := int(endless.described.Load()); err != nil || got != c.most || !tree.Cut {
			t.Errorf("%+v described %d elements: %v", c, got, err)
		}
	}
}

func TestRanking(t *testing.T) {
	save := func(id string, change func(*model)) *model {
		m := element("Button", "Save")
		m.AutomationID = id
		change(m)
		return m
	}
	p := program(
		save("hidden", func(m *model) { m.Showing = false }), save("disabled", func(m *model) { m.Enabled = false }),
		save("label", func(m *model) { m.ControlType = "Text" }), element("Pane", "", save("deep", func(*model) {})),
		save("best", func(m *model) { m.children = []*model{element("Text", "Save")} }), element("Button", "_SAVE…"),
	)
	for selector, want := range map[Selector]string{
		{Name: "Save"}: "[best deep label disabled hidden]", {AutomationID: "Save", ControlType: "label"}: "[label ]",
		{XPath: "/Window/Button[@IsEnabled='false']"}: "[disabled]", {XPath: "/Pane/*"}: "[deep]",
		{XPath: "//Text/.."}: "[ best]",
		{XPath: "//*[starts-with(@AutomationId, 'd')]", Name: "save"}: "[disabled deep]",
		{RootID: "best", ControlType: "text"}:                         "[]",
	} {
		matches, err := p.Find(t.Context(), selector)
		var ids []string
		for _, e := range matches {
			ids = append(ids, e.AutomationID)
		}
		if err != nil || fmt.Sprint(ids) != want {
			t.Errorf("%s finds %v, %v; want %s", selector, ids, err, want)
		}
	}
}

func FuzzXPath(f *testing.F) {
	for _, path := range []string{"//Button[@Name='a']", "count(//*)", "//@Name", "/", "//*[substring(1,2,'x')]",
		"//*[last()]/preceding::*", "//*[matches(@Name,'(')]"} {
		f.Add(path)
	}
	p := program(element("Button", "a"), element("Pane", "", element("Edit", "b")))
	f.Fuzz(func(t *testing.T, path string) {
		if matches, err := p.Find(t.Context(), Selector{XPath: path}); len(matches) == 0 && !Is(err, CodeInvalid) &&
			!Is(err, CodeNotFound) {
			t.Fatalf("%q: %v", path, err)
		}
	})
}

func TestPlacement(t *testing.T) {
	windows := []Window{{ID: 1, Title: "Find", Bounds: image.Rect(700, 420, 1100, 620)},
		{ID: 2, Title: "Main", Bounds: image.Rect(400, 300, 1200, 900)}}
	for name, c := range map[string]struct{ root, button, want image.Rectangle }{
		"with its frame":  {image.Rect(399, 280, 1201, 905), image.Rect(410, 310, 450, 330), image.Rect(410, 310, 450, 330)},
		"in double units": {image.Rect(199, 140, 601, 452), image.Rect(205, 155, 225, 165), image.Rect(410, 310, 450, 330)},
		"from its corner": {image.Rect(0, 0, 800, 600), image.Rect(10, 10, 50, 30), image.Rect(410, 310, 450, 330)},
	} {
		p := locate(Properties{Name: "Main", Bounds: c.root}, windows, func(Window) bool { return true })
		if got := p.onScreen(c.button); p.window.ID != 2 || got != c.want {
			t.Errorf("%s: window %d, at %v", name, p.window.ID, got)
		}
	}
}
