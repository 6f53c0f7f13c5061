package e2e

import (
	"image"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"flightdeck/internal/graph/palette"
	"flightdeck/internal/testkit/rig"
)

// editorText is the part of the first monitor that the editor fills.
var editorText = image.Rect(215, 100, 890, 570)

// cardShows reports whether a completion list, a hover or a picker lies over the text.
func (a *app) cardShows() bool {
	const least = 1500 // pixels; text alone has a few of this colour
	raised, _ := palette.Color("raised", false)
	pixels, count := a.shot(editorText).Pix, 0
	for i := 0; i < len(pixels); i += 4 {
		if pixels[i] == raised.R && pixels[i+1] == raised.G && pixels[i+2] == raised.B {
			count++
		}
	}
	return count > least
}

func (a *app) submit(text string) {
	a.typeText(text)
	a.key("Return")
}

// jump goes somewhere through a picker, and waits until the cursor is there.
func (a *app) jump(key, query, file string, line int) {
	a.t.Helper()
	a.key(key)
	a.submit(query)
	a.awaitCursor(file, line)
}

func (a *app) awaitCursor(file string, line int) {
	a.t.Helper()
	a.awaitState("file", file)
	a.awaitState("line", strconv.Itoa(line))
}

// awaitSaved saves every file until one holds a text, which may still be on its way from Roslyn.
func (a *app) awaitSaved(file, want string) {
	a.t.Helper()
	rig.Await(a.t, file+" to hold "+want, func() (string, bool) {
		a.key("ctrl+shift+s")
		saved := rig.Read(a.t, filepath.Join(a.dir, file))
		return saved, strings.Contains(saved, want)
	})
}

func TestAFeatureIsAddedWithTheKeyboardAlone(t *testing.T) {
	const order, checkout, till = "src/Shop.Core/Order.cs", "src/Shop.Core/Checkout.cs", "src/Shop.Cli/Till.cs"
	a := newDesk(t, 1).open(rig.Demo(t), "--trust")
	a.awaitState("analysis", "ready")

	// A member of Order, with a completion.
	a.jump("ctrl+t", "CanShip", order, a.lineOf(order, "bool CanShip"))
	a.key("End", "Return", "Return")
	a.typeText("public int Items => Lines.Sum(line => line.Quan")
	a.key("Escape", "Escape")
	rig.Eventually(t, "the cards to close", func() bool { return !a.cardShows() })
	a.key("ctrl+space")
	rig.Eventually(t, "the completion list", a.cardShows)
	a.typeText("\t);")
	a.awaitSaved(order, "\n\n    public int Items => Lines.Sum(line => line.Quantity);\n}")

	// A body for Receipt, which indents and closes itself.
	a.jump("ctrl+p", "checkout:4", checkout, 4)
	a.key("End", "BackSpace", "Return")
	a.submit("{")
	a.typeText("public int Points => Order.Items * (Order.IsMember ? 2 : 1);")
	a.awaitSaved(checkout, "decimal Total)\n{\n    public int Points => Order.Items * (Order.IsMember ? 2 : 1);\n}\n")

	// A line on the receipt, whose error a quick fix mends.
	line := a.lineOf(till, "To pay")
	a.jump("ctrl+p", "till:"+strconv.Itoa(line), till, line)
	a.key("ctrl+Return")
	a.typeText(`Console.WriteLine(receipt.Points.ToString("  0 points", CultureInfo`)
	a.key("Escape") // or the dot would add the using directive
	a.typeText(".InvariantCulture));")
	a.Await("get_diagnostics", args{"file": till}, "data.diagnostics.0.id", "CS0103")
	a.awaitTone("the squiggle", editorText, "red")
	a.key("ctrl+period")
	a.submit("using System.Glob")
	a.awaitSaved(till, "using System.Globalization;")

	// To the definition and back, and a rename from there.
	a.key("Home", "ctrl+Right", "ctrl+Right", "ctrl+Right", "ctrl+Right", "F12")
	a.awaitCursor(checkout, 6)
	a.key("F2")
	a.submit("LoyaltyPoints")
	a.awaitSaved(till, "receipt.LoyaltyPoints.ToString")
	a.awaitSaved(checkout, "public int LoyaltyPoints =>")
	a.key("ctrl+z")
	a.awaitSaved(till, "receipt.Points.ToString")
	a.key("ctrl+y")
	a.awaitSaved(till, "receipt.LoyaltyPoints.ToString")
	a.key("alt+Left")
	a.awaitCursor(till, line+2)

	// A line that is out of place is formatted.
	a.key("shift+Tab")
	a.awaitSaved(till, "\n    Console.WriteLine(receipt.Loyalty")
	a.key("shift+alt+f")
	a.awaitSaved(till, "\n        Console.WriteLine(receipt.Loyalty")
	a.awaitSaved(checkout, "public int LoyaltyPoints =>")
	a.keep("editor")
	a.quit()

	output, err := exec.Command(program, "run", "-w", a.dir, "Shop.Cli/complaint").CombinedOutput()
	if err != nil || strings.Count(string(output), " points\n") != 2 {
		t.Fatalf("the demo printed (%v):\n%s", err, output)
	}
}

func TestEditingAndUnsavedWorkSurviveAKill(t *testing.T) {
	d := newDesk(t, 1)
	dir := rig.Dir(t, map[string]string{"a.txt": "cat 1\r\n\t日本 cat 22\r\nend \xff", "b.txt": "one\ntwo dog\n"})
	a := d.open(dir)
	a.jump("ctrl+p", "a.txt", "a.txt", 1)

	a.key("ctrl+h", "alt+r")
	a.typeText(`cat (\d+)` + "\t" + "$1 dogs")
	a.key("ctrl+alt+Return", "Escape", "ctrl+Home", "ctrl+shift+Down", "End")
	a.typeText("!")
	a.key("Escape", "ctrl+c", "ctrl+v", "alt+Down")
	a.awaitSaved("a.txt", "1 dogs!\r\n\t日本 22 dogs!\r\nend \xff\r\n\t日本 22 dogs!")

	a.key("ctrl+backslash", "ctrl+shift+f")
	a.submit("two d")
	a.awaitCursor("b.txt", 2)
	a.run("setxkbmap", "us", "intl")
	a.key("dead_acute", "e", "dead_diaeresis", "u")
	personal := filepath.Join(d.config, "workspaces", "*")
	for pattern, want := range map[string]string{"unsaved/*/*.journal": "ü", "editors.json": `"column": 3`} {
		rig.Eventually(t, pattern+" to be written", func() bool {
			files, _ := filepath.Glob(filepath.Join(personal, pattern))
			return len(files) == 1 && strings.Contains(rig.Read(t, files[0]), want)
		})
	}
	a.run("setxkbmap", "us")
	a.endBy(a.process.Kill)

	a = d.open(dir)
	a.awaitCursor("b.txt", 2)
	a.typeText("_")
	a.awaitSaved("b.txt", "one\néü_two dog\n")
	a.key("ctrl+1")
	a.awaitCursor("a.txt", 4)
	a.quit()
}
