package roslyn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/graph"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

const home, card, view, person = "Site/Home.razor", "Site/Card.razor", "Site/Pages/Index.cshtml", "Model/Person.cs"

func placesOf(references []roslyn.Reference) []string {
	return each(references, func(r roslyn.Reference) string { return fmt.Sprintf("%s:%d:%d", r.File, r.Line, r.Column) })
}

func TestRazor(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	w := open(t, unpack(t, t.TempDir(), "site.txtar"), roslyn.Options{})
	for _, part := range []struct {
		name string
		run  func(*testing.T, *workbench)
	}{
		{"errors", razorErrors}, {"navigation", razorNavigation}, {"maps", razorMaps}, {"completion", razorCompletion},
		{"rename", razorRename}, {"callers", unusualCallers},
	} {
		t.Run(part.name, func(t *testing.T) {
			w.mu.Lock()
			w.t, w.buffers = t, map[string]string{}
			w.mu.Unlock()
			part.run(t, w)
		})
	}
}

func razorErrors(t *testing.T, w *workbench) {
	same(t, w.errors(""))
	w.edit(person, "string Name", "string Called")
	w.edit(person, "+ Name", "")
	same(t, w.errors(""), home+":4 CS1061", home+":4 CS1061", home+":8 CS1061", home+":22 CS1061", view+":4 CS1061", view+":5 CS1061")
	w.edit(person, "string Called", "string Name")

	w.edit(home, "<InputText", "<Missing />\n<InputText")
	at := w.edit(home, `"adult"`, "‸new StringBuilder().ToString()")
	found := must(w.QuickDiagnostics(t.Context(), home))
	same(t, each(found, func(d roslyn.Diagnostic) string { return fmt.Sprint(d.ID, " ", d.Line) }), "CS0246 23", "RZ10012 8")
	same(t, w.counted(at), "CS0246")
	w.apply(must(w.FixEdits(t.Context(), w.fixes(at)[0].ID)).Edits)
	holds(t, w.read(home), "@page \"/\"\n@using System.Text\n@inject", "= new StringBuilder()")
	same(t, w.errors(""), home+":9 RZ10012")
}

func razorNavigation(t *testing.T, w *workbench) {
	for marked, want := range map[string]string{
		"@person.‸Name": person + ":6", "<‸Card": card + ":1", "‸Title=": card + ":5", "<Card Title=\"@person.Name\" @bind-‸Value": card + ":6",
		"</‸Footer": card + ":9", "\"‸Save": home + ":18", "@inject ‸Person": person + ":3", "@‸Who.": home + ":2",
	} {
		found := must(w.Definition(t.Context(), w.at(home, marked)))
		same(t, each(found, func(s roslyn.Symbol) string { return fmt.Sprint(s.File, ":", s.Line) }), want)
	}
	holds(t, fmt.Sprint(must(w.Hover(t.Context(), w.at(view, "Model.‸Name")))), "string", "What the person is called.")
	holds(t, fmt.Sprint(must(w.Hover(t.Context(), w.at(home, "‸Title=")))), "The card's heading.")
	same(t, []string{must(w.Hover(t.Context(), w.at(home, "<but‸ton"))).Signature}, "")
	holds(t, must(w.SignatureHelp(t.Context(), w.at(home, `"Hi", ‸`))).Signatures[0].Label, "Greet(string greeting, bool loudly)")
	same(t, placesOf(must(w.References(t.Context(), w.at(person, "‸Name {")))),
		person+":6:19", person+":10:69", home+":4:22", home+":4:48", home+":8:32", home+":22:20", view+":4:17", view+":5:11")
	same(t, placesOf(must(w.References(t.Context(), w.at(card, "string ‸Title")))),
		card+":1:14", card+":5:31", home+":4:7", home+":11:35", "Site/Program.cs:1:51")
	same(t, each(must(w.Callers(t.Context(), w.at(person, "Greet"))), func(r roslyn.Reference) string { return r.From + " " + r.Text }),
		`Site.Home <Footer>@Who.Greet("Hi", true)</Footer>`)
	same(t, each(must(w.Outline(t.Context(), home)), func(o roslyn.OutlineItem) string { return fmt.Sprint(o.Name, o.Line) })[:3],
		"person15", "cards16", "Save18")
	holds(t, fmt.Sprint(must(w.Classify(t.Context(), home, 4, 5))), "{4 2 6 class}", "{4 7 12 property}", "{5 18 23 method}", "{5 24 28 string}")
	same(t, each(must(w.Inlays(t.Context(), home, 1, 30)), func(i roslyn.Inlay) string { return fmt.Sprint(i) }),
		"{5 24 greeting:}", "{5 30 loudly:}", "{9 15 Card}")
	same(t, each(must(w.CaretMarks(t.Context(), w.at(home, "<‸Card"))).Uses, func(s roslyn.Span) string { return fmt.Sprint(s.Line) }),
		"4", "6", "16")
}

func razorMaps(t *testing.T, w *workbench) {
	flow := w.flow(w.at(home, "if (person"), roslyn.Limits{Callers: true})
	holds(t, strings.Join(each(flow.Nodes, func(n graph.Node) string { return fmt.Sprint(n.Label, " ", n.File, ":", n.Line) }), "\n"),
		"Save() "+home+":18", "person.Age > 17 "+home+":20", "Home.razor "+home+":11")
	if markup := w.flow(w.at(home, "Who.Greet"), roslyn.Limits{}); len(markup.Nodes) > 0 {
		t.Errorf("markup has the map %s", markup.Scope)
	}
	holds(t, strings.Join(w.types(), " "), "Card", "Home", "Index.cshtml")
	const site = "t:Site/Site.csproj:Site."
	same(t, placesOf(must(w.EdgeReferences(t.Context(), site+"Home", site+"Card", 3))), home+":4:2", home+":4:7", home+":4:34")
	same(t, placesOf(must(w.EdgeReferences(t.Context(), "t:Site/Site.csproj:Program", site+"Card", 1))), "Site/Program.cs:1:44")
}

func razorCompletion(t *testing.T, w *workbench) {
	for _, c := range []struct{ file, old, typed, label, want string }{
		{home, "</Card>", "</Card> @person.‸ text", "Age", "@person.Age‸ text"},
		{home, "</Card>", "</Card> @‸", "person", " @person‸\n"},
		{view, "@Model.Name", "@Model.Gr‸", "Greet", "@Model.Greet‸</p>"},
		{home, `Title="@person.Name"`, `Title="@person.‸"`, "Name", `Title="@person.Name‸"`},
		{home, "</Card>", "</Card>\n<Ca‸\n", "Card", "\n<Card‸\n"},
		{home, "<Footer>", "<Chi‸ <Footer>", "ChildContent", "<ChildContent‸ <"},
		{home, "<InputText ", "<Card Ti‸ />\n<InputText ", "Title", `<Card Title="‸" />`},
		{home, "<InputText ", "<Card @bind-‸ />\n<InputText ", "Value", `<Card @bind-Value="‸" />`},
		{home, "<InputText ", "<a @oncl‸></a>\n<InputText ", "onclick", `<a @onclick="‸">`},
		{home, "@inject", "@imp‸\n@inject", "implements", "\n@implements‸\n"},
		{home, `"adult"`, "new StringBuil‸", "StringBuilder", "@using System.Text\n"},
		{
			home, "private void Save", "protected override OnIni‸\n\n    private void Save", "OnInitialized()",
			"\n    protected override void OnInitialized()\n    {\n        base.OnInitialized();‸\n    }\n",
		},
	} {
		original := w.read(c.file)
		at := w.edit(c.file, c.old, c.typed)
		holds(t, w.accept(at, w.completion(at, c.label)), strings.Replace(c.want, "‸", "|", 1))
		w.set(c.file, original)
	}
	if items := must(w.Complete(t.Context(), w.edit(home, "</Card>", "</Card> per‸"))).Items; len(items) > 0 {
		t.Errorf("plain text is completed with %v", items[0])
	}
}

func razorRename(t *testing.T, w *workbench) {
	rename := func(file, marked, name string) roslyn.Renamed {
		plan := must(w.Rename(t.Context(), w.at(file, marked), name))
		w.apply(plan.Edits)
		return plan
	}
	rename(view, "Model.‸Name", "Called")
	rename(home, "‸Title=", "Heading")
	rename(card, "string ‸Value", "Text")
	rename(card, "? ‸Footer", "End")
	rename(home, "void ‸Save", "Keep")
	same(t, rename(person, "‸Age", "Years").Unreached, "Site/Window.axaml:1")
	same(t, each(rename(person, "‸Person", "Human").Moves, func(m roslyn.Move) string { return fmt.Sprint(m) }), "{Model/Person.cs Model/Human.cs false}")
	same(t, w.errors(""))
	holds(t, w.read(home), "@inject Human Who", `<Card Heading="@person.Called" @bind-Text="person.Called">`, "<End>", "</End>",
		`<InputText @bind-Value="person.Called" />`, `"Keep">@card.Heading`, `Title="in a comment"`)
	holds(t, w.read(card), "TextChanged.InvokeAsync")
	holds(t, w.read(view), `asp-for="Called"`, "Model.Human")

	for _, c := range [][4]string{
		{card, "> ‸TextChanged", "Edited", "rename Text, which renames both"}, {card, "? ‸ChildContent", "Body", "must keep that name"},
		{home, "Card> ‸cards", "person", "would break " + home}, {home, "<‸Card", "tile", "capital letter"},
		{"Model/Json.cs", "class ‸Stored", "Kept", "would break Model/Json.cs:13"},
	} {
		_, err := w.Rename(t.Context(), w.at(c[0], c[1]), c[2])
		holds(t, fmt.Sprint(err), c[3])
	}

	same(t, each(rename(home, "<‸Card", "Tile").Moves, func(m roslyn.Move) string { return fmt.Sprint(m) }),
		"{Site/Card.razor Site/Tile.razor true}", "{Site/Card.razor.css Site/Tile.razor.css true}")
	holds(t, w.read(home)+w.read("Site/Program.cs"), "<Tile Heading", "</Tile>", "List<Tile>", "new Site.Tile()")
}

func unusualCallers(t *testing.T, w *workbench) {
	callers := func(file, marked string) []string { return placesOf(must(w.Callers(t.Context(), w.at(file, marked)))) }
	same(t, callers("Linked.cs", "Both"), person+":8:30", "Site/Program.cs:1:26")
	generated := must(w.Callers(t.Context(), w.at("Model/Json.cs", "OnlyGenerated")))
	if len(generated) == 0 || !strings.Contains(rig.Read(t, generated[0].File), generated[0].Text[:20]) {
		t.Errorf("the callers in generated code are %v", generated)
	}
	declared := must(w.Definition(t.Context(), w.at("Model/Json.cs", "‸Default")))
	holds(t, rig.Read(t, declared[0].File), "partial class Context")
	w.expectRoslynsReferences("Linked.cs", person, card, home, "Model/Json.cs")
	if slices.Contains([]string{"8.", "9."}, rig.SDK(t).Version[:2]) {
		return // their C# has no extension blocks
	}
	const words = "Model/Words.cs"
	w.set(words, `static class Words {
extension(string s) { public string Loud() => s + "!"; public int Size => s.Length; }
static object[] All() => ["a".Loud(), Words.Loud("a"), "a".Size, Words.get_Size("a")]; }`)
	same(t, callers(words, "Loud"), words+":3:31", words+":3:45")
	same(t, callers(words, "Size"), words+":3:60", words+":3:72")
}
