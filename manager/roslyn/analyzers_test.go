package roslyn_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

const paint, wall = "Lib/Paint.cs", "Lib/Wall.cs"

func (w *workbench) fix(at roslyn.Position, title string) roslyn.FixResult {
	w.t.Helper()
	offered := w.fixes(at)
	i := slices.IndexFunc(offered, func(fix roslyn.Fix) bool { return fix.Title == title })
	if i < 0 {
		w.t.Fatalf("%q is not among %v", title, offered)
	}
	result := must(w.FixEdits(w.t.Context(), offered[i].ID))
	w.apply(result.Edits)
	return result
}

func TestAnalyzersRunOnOpenFiles(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	var variant atomic.Value
	variant.Store(roslyn.Variant{})
	w := open(t, unpack(t, t.TempDir(), "analyzers.txtar"), roslyn.Options{
		Variant: func() roslyn.Variant { return variant.Load().(roslyn.Variant) },
	})
	same(t, w.errors(paint), paint+":13 CS0162")
	w.set(paint, w.read(paint))
	same(t, w.errors(paint), paint+":10 IDE0011", paint+":12 CA1825", paint+":13 CS0162")
	hints := each(must(w.Hints(t.Context(), paint)).Hints, func(h roslyn.Hint) string { return fmt.Sprint(h.Line, " ", h.ID, " ", h.Kind) })
	holds(t, strings.Join(hints, ", "), "2 IDE0005 unused", "6 WORD1 suggestion", "13 IDE0035 unused", "16 IDE0051 unused")
	for marked, want := range map[string]bool{"new int": true, "using System.Text": true, "public class": false} {
		if got := must(w.CaretMarks(t.Context(), w.at(paint, marked))).HasFixes; got != want {
			t.Errorf("the line of %q has fixes: %v", marked, got)
		}
	}

	t.Log("A warning goes when it is mended from another line.")
	w.edit(paint, "using System;", "#pragma warning disable CA1825\nusing System;")
	same(t, w.errors(""), paint+":11 IDE0011", paint+":14 CS0162")
	w.edit(paint, "#pragma warning disable CA1825\n", "")

	w.fix(w.at(paint, "new int"), "Use Array.Empty")
	w.fix(w.at(paint, "if ("), "Add braces")
	w.fix(w.at(paint, "Console.Clear"), "Remove unreachable code")
	w.fix(w.at(paint, "Forgotten"), "Remove unused member")
	w.fix(w.at(paint, "using System.Text"), "Remove unnecessary usings")
	w.fix(w.at(paint, "Colour"), "Fix all in the solution: Say Color")
	same(t, w.errors(""))
	holds(t, w.read(paint)+w.read(wall), "using System;\n\npublic", "Array.Empty<int>();\n    }\n}", "if (Color > 0)\n        {", "paint.Color;")

	t.Log("An analyzer that throws is named, and the others go on.")
	w.edit(wall, "Shade", "Crash(int Colour) => 1; int Shade")
	found := must(w.Hints(t.Context(), wall))
	same(t, found.SetAside, "The analyzer Throws of Rules threw FormatException (oh), so it is set aside.")
	holds(t, fmt.Sprint(found.Hints), "WORD1")
	holds(t, w.check(wall).Withheld, "Throws")

	t.Log("The editor shows another framework and configuration.")
	members := func() string { return fmt.Sprint(must(w.Outline(t.Context(), wall))) }
	all := must(w.Variants(t.Context()))
	same(t, all.Configurations, "Debug", "Release")
	if strings.Contains(members(), "OnWindows") || strings.Contains(members(), "Released") {
		t.Errorf("by default, the members are %s", members())
	}
	variant.Store(roslyn.Variant{Framework: all.Frameworks[1], Configuration: "Release"})
	w.Restart()
	holds(t, members(), "OnWindows", "Released")
}

func TestLongAnAnalyzerThatHangsIsSetAside(t *testing.T) {
	rig.OnlyLong(t)
	w := open(t, unpack(t, t.TempDir(), "analyzers.txtar"), roslyn.Options{})
	w.check(wall)
	w.edit(wall, "Shade", "Hang")
	found := must(w.Hints(t.Context(), wall))
	same(t, found.SetAside, "The analyzer Hangs of Rules does not finish with Wall.cs, so it is set aside.")
	holds(t, fmt.Sprint(found.Hints), "WORD1")
}

func TestHierarchiesAndNewNames(t *testing.T) {
	w := solution(t)
	const file = "Core/Shapes.cs"
	w.set(file, `interface IShape { int Area(); }
class Square : IShape { public virtual int Area() => Side() * Math.Abs(2); int Side() => 2; }
class Tile : Square
{
    ///
    public T Cover<T>(IShape shape, int times)
    {
        var area = shape.Area() * times;
        return (T)(object)area;
    }
}`)
	for _, c := range []struct {
		marked   string
		relation roslyn.Relation
		want     string
	}{
		{"virtual int ‸Area", roslyn.CalledBy, "Tile.Cover"}, {"virtual int ‸Area", roslyn.Calls, "Square.Side Math.Abs"},
		{"IShape", roslyn.Subtypes, "Square"}, {"Square", roslyn.Subtypes, "Tile"}, {"Square", roslyn.Supertypes, "Object IShape"},
	} {
		found := must(w.Relatives(t.Context(), w.at(file, c.marked), c.relation)).Items
		same(t, each(found, func(r roslyn.Relative) string { return r.Title }), strings.Fields(c.want)...)
	}
	same(t, must(w.DocTags(t.Context(), w.at(file, "///‸"))), `typeparam name="T"`, `param name="shape"`, `param name="times"`, "returns")
	for marked, isNew := range map[string]bool{"var are‸a": true, "int tim‸es": true, "(object)are‸a": false} {
		if got := must(w.Complete(t.Context(), w.at(file, marked))); (got.Suggestion || len(got.Items) == 0) != isNew {
			t.Errorf("%s: %+v", marked, got)
		}
	}
	offered := must(w.Fixes(t.Context(), roslyn.Span{File: file, Line: 8, Column: 20, EndLine: 8, EndColumn: 40}))
	result := must(w.FixEdits(t.Context(), offered[slices.IndexFunc(offered, func(f roslyn.Fix) bool { return f.Title == "Extract method" })].ID))
	w.apply(result.Edits)
	w.apply(must(w.Rename(t.Context(), *result.Name, "Total")).Edits)
	holds(t, w.read(file), "var area = Total", "int Total")
}
