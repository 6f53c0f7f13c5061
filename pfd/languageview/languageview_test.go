package languageview_test

import (
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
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
