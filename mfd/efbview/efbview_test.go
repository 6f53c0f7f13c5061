package efbview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/efb"
	"flightdeck/internal/graph/draw"
	"flightdeck/internal/graph/layout"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/efbview"
	"flightdeck/ui/graphview"
)

func TestMain(m *testing.M) { rig.Main(m) }

type page struct {
	*viewtest.Screen
	canvas *graphview.View
}

func open(t *testing.T, c *cockpit.Cockpit) page {
	t.Helper()
	s := viewtest.MFD(t, c, func(w *mfd.Window) { efbview.Add(w, c.EFB, c.Modes, c.Analysis, c.Documents, c.Coverage) })
	return page{s, viewtest.All[*graphview.View](s)[0]}
}

// awaitWritten waits for a text on the map, and for every text there to be of reading size.
func (p page) awaitWritten(want string, tone draw.Tone) {
	p.Await(fmt.Sprintf("%q on the map", want), func() bool {
		texts := p.canvas.Drawing().Texts
		return slices.ContainsFunc(texts, func(text draw.Text) bool { return text.Text == want && text.Tone == tone }) &&
			!slices.ContainsFunc(texts, func(text draw.Text) bool { return text.Size*p.canvas.Zoom() < layout.ReadingSize-0.01 })
	})
}

func (p page) drawn(id string) bool {
	_, found := p.canvas.Drawing().Place(id)
	return found
}

func (p page) awaitCentred(id string) {
	p.Await(id+" in the middle of the view", func() bool {
		area, found := p.canvas.Drawing().Place(id)
		return found && area.Centre().Distance(p.canvas.InView().Centre()) < 1
	})
}

func TestATypeOrMemberIsFoundWithWhatDependsOnIt(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{
		"App/Money.cs": "public class Money { public int Cents; public virtual void Print() { } }",
		"App/Order.cs": "public class Order { public Money Total = new Money(); public int Sum => Total.Cents; }",
		"App/Euro.cs":  "public class Euro : Money { public override void Print() { } }",
		"App/Program.cs": "class Program { static void Main() { Report(); } " +
			"static void Report() { int Twice() => new Order().Sum * 2; Twice(); } }",
	}))
	const money, order, program = "t:App/App.csproj:Money", "t:App/App.csproj:Order", "t:App/App.csproj:Program"
	s := open(t, c)
	s.AwaitText("1 project, 4 types")

	s.Press("Ctrl+F")
	s.Type("money")
	s.Press("Enter")
	s.AwaitText("Money | App/Money.cs | What depends on this | USED BY | Order")
	s.AwaitText("MEMBERS | Cents | field | Print | method")
	s.awaitCentred(money)
	s.Press("D")
	s.AwaitText("DIRECTLY · 2 | Order | 3 references | Euro | 1 reference | 1 more at distance 2")
	s.Press("]")
	s.AwaitText("DISTANCE 2 · 1 | Program | via Order")
	s.Click("−")
	s.AwaitNoText("via Order")
	s.Press("Enter")
	s.Await("the type's file to be opened", func() bool { return c.Documents.Cursor.Get().File == c.Abs("App/Money.cs") })

	s.Press("Ctrl+F")
	s.Type("cents")
	s.AwaitText("MEMBERS | Cents | Money")
	s.Press("Enter")
	s.AwaitText("DIRECTLY · 1 | Sum | Order")
	s.Press("]", "]")
	s.AwaitText("DISTANCE 2 · 1 | Report | Program, via Order.Sum | DISTANCE 3 · 1 | Main | Program, via Program.Report")
	s.awaitWritten("Euro", draw.Faint)

	rig.Must(t, c.Documents.Open("App/Money.cs", 1, 63))
	s.Press("Shift+Alt+D")
	s.AwaitText("DIRECTLY · 1 | Print | Euro")

	s.Press("Escape")
	c.EFB.ShowChange(efb.Change{Types: []string{program}, Dependencies: []efb.Dependency{{From: program, To: order}}})
	s.AwaitText("NEW DEPENDENCIES | Program › Order | 2 uses | CHANGED TYPES | Program")
	s.awaitWritten("new", draw.Green)
	s.Run("efb.close_all")
	s.awaitWritten("1 type changed", draw.Green)
	c.EFB.ShowChange(efb.Change{})
	s.AwaitNoText("CHANGED TYPES")

	s.Click("GlobalMap")
	s.Answer("DeepScan")
	s.Await("the EFB's profile to change", func() bool { return c.Modes.Get().MFD.ID == "DeepScan" })
}

// The folder is not trusted, so nothing can have been compiled.
func TestALargeSolutionShowsAtOnceInGroupsWithoutItsTests(t *testing.T) {
	dir, listing := t.TempDir(), []string{"<Solution>"}
	for area := range 6 {
		listing = append(listing, fmt.Sprintf(`<Folder Name="/src/Area%d/">`, area))
		for _, part := range strings.Fields("Api Core Data Events Jobs Model Tests") {
			file := fmt.Sprintf("Shop%d.%s.csproj", area, part)
			rig.Write(t, dir+"/"+part+fmt.Sprint(area)+"/"+file, `<Project Sdk="Microsoft.NET.Sdk" />`)
			listing = append(listing, fmt.Sprintf(`<Project Path="%s%d/%s" />`, part, area, file))
		}
		listing = append(listing, "</Folder>")
	}
	rig.Write(t, dir+"/Shop.slnx", strings.Join(append(listing, "</Solution>"), "\n"))
	s := open(t, viewtest.Cockpit(t, dir))
	s.AwaitText("36 projects")
	s.awaitWritten("Area3", draw.Ink)

	const core, tests = "p:Core3/Shop3.Core.csproj", "p:Tests3/Shop3.Tests.csproj"
	s.Click("Area3")
	s.awaitCentred("g:/Area3")
	s.Await("zooming in to open the group", func() bool {
		if !s.drawn(core) {
			s.Press("=")
		}
		return s.drawn(core)
	})
	s.Await("zooming out to close the group", func() bool {
		s.Press("-")
		return !s.drawn(core)
	})
	s.awaitWritten("Area3", draw.Cyan)

	s.Press("Ctrl+F")
	s.Type("Shop3.Tests")
	s.Press("Enter")
	s.awaitCentred(tests)
	s.Click("Tests: 6 shown")
	s.AwaitText("Tests: 6 hidden")
	s.Click("Groups: on")
	s.Await("the groups to go", func() bool { return !s.drawn("g:/Area3") && s.drawn(core) && !s.drawn(tests) })
}
