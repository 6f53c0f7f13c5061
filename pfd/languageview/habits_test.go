package languageview_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/manager/roslyn"
	"flightdeck/pfd"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/languageview"
)

// desk is the editor with its language help.
type desk struct {
	*viewtest.Screen
	*cockpit.Cockpit
	t *testing.T
}

func newDesk(t *testing.T, c *cockpit.Cockpit) desk {
	return desk{viewtest.PFD(t, c, func(w *pfd.Window) {
		languageview.Add(documentsview.Add(w, c.Documents, c.Preferences), c.Analysis, c.Documents, c.Preferences)
	}), c, t}
}

func (d desk) awaitCode(file, code string) {
	d.t.Helper()
	var document string
	defer func() {
		if d.t.Failed() {
			d.t.Log(document)
		}
	}()
	d.Await(file+" to hold "+code, func() bool {
		found, _ := d.Documents.Read(file)
		document = found.Text.String()
		return strings.Contains(document, code)
	})
}

// goTo puts the caret behind some code.
func (d desk) goTo(file, code string) {
	d.t.Helper()
	d.awaitCode(file, code)
	document, _ := d.Documents.Load(file)
	at := document.Text.Position(strings.Index(document.Text.String(), code) + len(code))
	rig.Must(d.t, d.Documents.Open(file, at.Line, at.Column))
	d.AwaitText(fmt.Sprintf("Ln %d, Col %d", at.Line, at.Column))
}

func TestTheHabitsOfOtherIDEs(t *testing.T) {
	rig.Slow(t)
	const file, cart = "App/Pricing.cs", "App/Shop/Cart.cs"
	d := newDesk(t, viewtest.TrustedCockpit(t, viewtest.Program(t, map[string]string{
		file: "using System;\n\n" + pricing, "App/Main.axaml": "<A B=\"{Binding Total}\" />",
	})))
	d.Await("the analysis", func() bool { return d.Analysis.Status.Get().State == roslyn.Ready })

	t.Log("Commit characters work although no list has had time to arrive, and a save waits for the using directive.")
	d.goTo(file, "return Discount(price);")
	d.Press("Enter")
	d.Type("Consol.WriteL(1;")
	d.Press("Enter")
	d.Type("var pric = new StringBuild(Unwritten(price;")
	saved := make(chan error, 1)
	go func() { saved <- d.Documents.SaveAll() }()
	d.Await("the save", func() bool { return len(saved) > 0 })
	for _, want := range []string{"using System.Text;", "Console.WriteLine(1);\n        var pric = new StringBuilder(Unwritten(price));"} {
		if onDisk := rig.Read(t, d.Abs(file)); !strings.Contains(onDisk, want) {
			t.Fatalf("%q is not in:\n%s", want, onDisk)
		}
	}
	d.Press("Ctrl+Shift+K")

	t.Log("A new file has its type. Snippets and three slashes fill it.")
	rig.Must(t, d.Explorer.CreateFile(d.Abs("App"), "Shop/Cart.cs"))
	d.AwaitText("Ln 5, Col 5")
	d.Type("prop")
	d.Press("Tab")
	d.Type("long")
	d.Press("Tab")
	d.Type("Size")
	d.Press("Tab", "Enter")
	d.Type("ctor")
	d.Press("Tab")
	d.Type("long size")
	d.Press("Tab")
	d.Type("Size = Pricing.Total(1;")
	d.goTo(cart, "set; }")
	d.Press("Enter")
	d.Type("///Makes one.")
	d.awaitCode(cart, `namespace App.Shop;

public class Cart
{
    public long Size { get; set; }
    /// <summary>
    /// Makes one.
    /// </summary>
    /// <param name="size"></param>
    public Cart(long size)
    {
        Size = Pricing.Total(1);
    }
}`)

	t.Log("The name of an extracted method can be typed at once.")
	d.goTo(cart, "Total(1);")
	d.Press("Shift+Home", "Ctrl+.")
	d.Type("Extract method")
	d.AwaitText("Extract method | ")
	d.Press("Enter")
	d.Answer("Fill")
	d.awaitCode(cart, "private void Fill()")

	t.Log("A fix in another file is shown first.")
	d.goTo(cart, "Total(1)")
	d.Type(" + Pricing.Fee(2)")
	d.Press("Escape", "Escape", "Ctrl+.")
	d.Answer("Generate method")
	d.AwaitText("+ throw new NotImplementedException(); | Pricing.cs:")
	d.Press("Enter")
	d.awaitCode(file, "Fee(int v)")

	t.Log("A type takes its file along, and a rename tells of what it cannot reach.")
	d.goTo(cart, "class Ca")
	d.Press("F2")
	d.Answer("Basket")
	d.Click("Rename the type and its file")
	d.awaitCode("App/Shop/Basket.cs", "public Basket(long size)")
	d.goTo(file, "int Tot")
	d.Press("F2")
	d.Answer("Sum")
	d.AwaitText("App/Main.axaml:1")
	d.Press("Enter")

	d.goTo(file, "int Disc")
	d.Press("Shift+Alt+H")
	d.AwaitText("Pricing.Total")
	d.Press("Right")
	d.AwaitText("Basket.Fill")
}

func TestTheOtherFilesOfASolution(t *testing.T) {
	d := newDesk(t, viewtest.Cockpit(t, rig.Dir(t, map[string]string{
		"a.props": "<Project>\n  <PropertyGroup>\n  </PropertyGroup>\n</Project>\n", "a.json": "{\n  \"a\": 1, // one\n}\n", "a.sql": "-- a\n",
	})))
	d.goTo("a.props", "<PropertyGroup>")
	d.Press("Enter")
	d.Type("<Nulla")
	d.AwaitText("Nullable")
	d.Press("Tab", "Tab", "Enter")
	d.Type("<Mine>1")
	d.awaitCode("a.props", "\n    <Nullable>enable</Nullable>\n    <Mine>1</Mine>\n")
	d.Press("Delete", "Delete")
	d.Press("Ctrl+Shift+M")
	d.AwaitText("element <Mine> closed by </PropertyGroup>")

	d.goTo("a.json", `"a":`)
	d.Type(":")
	d.AwaitText("a.json:2")
	d.Press("Backspace")
	d.AwaitNoText("a.json:2")

	rig.Write(t, filepath.Join(store.ConfigDir(), "snippets", "sql.json"), `{"All": {"prefix": "all", "body": "select * from $1;"}}`)
	d.Await("the snippet", func() bool { return d.Preferences.Snippets.Get()[0].Prefix == "all" })
	d.goTo("a.sql", "-- a\n")
	d.Type("all")
	d.Press("Tab")
	d.Type("t")
	d.awaitCode("a.sql", "select * from t;")
}
