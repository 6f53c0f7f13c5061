package languageview_test

import (
	"regexp"
	"strings"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/manager/roslyn"
)

func TestMain(m *testing.M) { rig.Main(m) }

const pricing = `public static class Pricing
{
    public static int Total(int price)
    {
        if (price > 100)
            return Discount(price);
        return price;
    }

    static int Discount(int price) => price - 10;

    static void Main() => Total(5);
}
`

func TestRoslynHelpsInTheEditor(t *testing.T) {
	rig.Slow(t)
	c := viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{"App/Pricing.cs": pricing, "notes.txt": "text"}))
	s := newDesk(t, c)
	awaitCode := func(code string) { s.awaitCode("App/Pricing.cs", code) }
	rig.Must(t, c.Documents.Open("App/Pricing.cs", 6, 21))
	s.AwaitText("Ln 6, Col 21")

	s.Press("F12")
	s.AwaitText("Ln 10, Col 16")
	s.Press("Shift+F12")
	s.AwaitText("references to Discount in 1 file")
	s.Press("Escape", "F2")
	s.Answer("Rebate")
	awaitCode("return Rebate(price);")

	s.Press("Ctrl+G")
	s.Answer("7:16")
	s.AwaitText("Ln 7, Col 16")
	s.Press("Ctrl+Delete")
	s.Type("Reb")
	s.Press("Ctrl+Space")
	s.AwaitText("Rebate | method")
	s.Press("Tab")
	awaitCode("return Rebate;")

	s.Press("Ctrl+Shift+M")
	s.AwaitText("CS0428 | Pricing.cs:7")

	rig.Must(t, c.Documents.Open("App/Pricing.cs", 7, 16))
	s.AwaitText("Ln 7, Col 16")
	s.Press("Ctrl+Delete")
	s.Type("new StringBuilde")
	s.Press("Ctrl+Space")
	s.AwaitText("StringBuilder | ")
	s.Press("Tab")
	awaitCode("using System.Text;")

	rig.Must(t, c.Documents.Open("notes.txt", 1, 1))
	s.AwaitText("Ln 1, Col 1")
	s.Press("F12")
	s.AwaitText("This works in C# and Razor files only")
}

func TestReferencesAreGroupedByProjectWithTestsLast(t *testing.T) {
	rig.Slow(t)
	project := func(more string) string {
		return strings.NewReplacer("Exe", "Library", "</Project>", more+"</Project>").Replace(rig.ConsoleProject(t))
	}
	const usesCore = `<ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup>`
	c := viewtest.TrustedCockpit(t, rig.Dir(t, map[string]string{
		"nuget.config":       rig.NoFeeds,
		"All.slnx":           `<Solution><Project Path="Asks/Asks.csproj" /><Project Path="Bills/Bills.csproj" /><Project Path="Core/Core.csproj" /></Solution>`,
		"Asks/Asks.csproj":   project(usesCore + "<PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>"),
		"Asks/Ask.cs":        "class Ask { int a = Pricing.Total(1), b = Pricing.Total(2), c = Pricing.Total(3); }",
		"Bills/Bills.csproj": project(usesCore), "Bills/Bill.cs": "class Bill { int a = Pricing.Total(1); }",
		"Core/Core.csproj": project(""), "Core/Pricing.cs": pricing,
	}))
	d := newDesk(t, c)
	d.Await("the analysis", func() bool { return d.Analysis.Status.Get().State == roslyn.Ready })
	d.goTo("Core/Pricing.cs", "int Tot")
	d.Press("Shift+F12")
	d.AwaitText("references to Total in 3 files")
	if order := regexp.MustCompile(`(?i)Core · 2 .* Bills · 1 .* Asks · 3 `); !order.MatchString(d.String()) {
		t.Errorf("the screen shows %s", d.Screen)
	}
}
