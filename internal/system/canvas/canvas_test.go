package canvas_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"flightdeck/internal/graph/draw"
	"flightdeck/internal/system/canvas"
)

func TestAnyCanvasStartsInOrderAndIsDrawnApart(t *testing.T) {
	font := draw.PlainFont()
	rapid.Check(t, func(t *rapid.T) {
		var c canvas.Canvas
		for i := range rapid.IntRange(1, 9).Draw(t, "services") {
			c = c.Add(fmt.Sprint(i))
		}
		name := rapid.SampledFrom(c.Names())
		for range rapid.IntRange(0, 15).Draw(t, "edges") {
			edge := canvas.Edge{From: name.Draw(t, "from"), To: name.Draw(t, "to")}
			changed, err := c.Connect(edge)
			if cycle, refused := errors.AsType[canvas.Cycle](err); refused &&
				(!slices.Contains(cycle, edge.From) || !slices.Contains(cycle, edge.To)) {
				t.Fatalf("%v is not the cycle of %v", cycle, edge)
			}
			c = changed
		}
		broken := name.Draw(t, "broken")
		var mu sync.Mutex
		var started []string
		outcomes, err := c.Run(func(name string) error {
			mu.Lock()
			defer mu.Unlock()
			started = append(started, name)
			if name == broken {
				return errors.New("broken")
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range outcomes {
			at := slices.Index(started, o.Service)
			held := slices.ContainsFunc(c.Before(o.Service), func(before string) bool {
				return before == broken || !slices.Contains(started, before)
			})
			early := slices.ContainsFunc(c.Before(o.Service), func(before string) bool {
				return at >= 0 && slices.Index(started, before) > at
			})
			if held != (at < 0) || held != (o.Blocked == broken) || early {
				t.Fatalf("%+v, in %v with %v", o, started, c.Edges)
			}
		}
		picture := canvas.Picture{Canvas: c.Arranged(), Boxes: []canvas.Box{{ID: "guest"}}}
		for _, name := range c.Names() {
			picture.Boxes = append(picture.Boxes, canvas.Box{ID: name})
		}
		drawing := picture.Draw(font)
		for i, a := range picture.Boxes {
			for _, b := range picture.Boxes[:i] {
				first, _ := drawing.Place(a.ID)
				if second, found := drawing.Place(b.ID); !found || first.Overlaps(second) {
					t.Fatalf("%s covers %s", a.ID, b.ID)
				}
			}
		}
	})
}

func TestServicesWithNoOrderBetweenThemStartTogether(t *testing.T) {
	var all sync.WaitGroup
	all.Add(2)
	outcomes, _ := canvas.Canvas{}.Add("a").Add("b").Run(func(string) error {
		all.Done()
		all.Wait()
		return nil
	})
	if len(outcomes) != 2 {
		t.Fatal(outcomes)
	}
}

func TestACycleIsRefusedBeforeAnythingStarts(t *testing.T) {
	c := canvas.Canvas{Edges: []canvas.Edge{{From: "a", To: "b"}, {From: "b", To: "a"}}}.Add("a").Add("b").Add("c")
	_, err := c.Run(func(name string) error { t.Error(name, "started"); return nil })
	if cycle, _ := errors.AsType[canvas.Cycle](err); !slices.Equal(cycle, []string{"a", "b", "a"}) {
		t.Fatal(err)
	}
}

func TestLabelsCoverNeitherEachOtherNorANode(t *testing.T) {
	picture := canvas.Picture{
		Canvas: canvas.Canvas{
			Nodes: []canvas.Node{
				{Service: "stock", X: 600, Y: 180}, {Service: "shipping", X: 490, Y: 310}, {Service: "shop", X: 490, Y: 440},
			},
		},
		Boxes: []canvas.Box{{ID: "stock"}, {ID: "shipping"}, {ID: "shop"}},
		Links: []canvas.Link{
			{From: "shop", To: "stock", Label: "400 · 25 ms"}, {
				From: "shop", To: "stock", Label: "redirect localhost:8190/v1/audit",
			},
		},
	}
	drawing := picture.Draw(draw.PlainFont())
	if len(drawing.Texts) != 2 || drawing.Texts[0].Overlaps(drawing.Texts[1].Rect) {
		t.Fatalf("the labels are %v", drawing.Texts)
	}
	for _, label := range drawing.Texts {
		if i := slices.IndexFunc(drawing.Spots,
			func(spot draw.Spot) bool { return spot.Part != draw.Opener && spot.Overlaps(label.Rect) }); i >= 0 {
			t.Errorf("%q covers %s", label.Text, drawing.Spots[i].ID)
		}
	}
}
