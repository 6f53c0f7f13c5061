package changesview_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
	"flightdeck/internal/testkit/viewtest"
	"flightdeck/mfd"
	"flightdeck/mfd/changesview"
)

func TestMain(m *testing.M) { rig.Main(m) }

const file = "Shop/Pricing.cs"

const pricing = `namespace Shop;

public static class Pricing
{
    public static int Total(int price)
    {
        return Tax(price);
    }

    static int Tax(int price) => price + 1;

    public static int Other() => 1;
}
`

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	identity := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"}
	rig.Must(t, exec.Command("git", append(identity, args...)...).Run())
}

func repository(t *testing.T, files map[string]string) string {
	dir := rig.Dir(t, files)
	git(t, dir, "init", "--initial-branch=main")
	git(t, dir, "add", "--all")
	git(t, dir, "commit", "--message", "first")
	return dir
}

func show(t *testing.T, c *cockpit.Cockpit) *viewtest.Screen {
	s := viewtest.MFD(t, c, func(w *mfd.Window) { changesview.Add(w, c.Changes, c.Documents) })
	s.Run("view.changes")
	return s
}

func TestAReviewFromTheKeyboard(t *testing.T) {
	rig.Slow(t)
	dir := repository(t, map[string]string{
		".gitignore": "bin/\nobj/\n", "nuget.config": rig.NoFeeds, file: pricing, "Shop/Shop.csproj": testframework.Library(),
		"Tests/Tests.csproj": testframework.Project(t, testframework.Platform, "../Shop/Shop.csproj"),
		"Tests/Tests.cs":     "public class PricingTests { [Xunit.Fact] public void Adds() => Shop.Pricing.Total(1); }\n",
	})
	rig.Write(t, filepath.Join(dir, file), strings.NewReplacer(
		"        return Tax", "        if (price < 0)\n        {\n            throw new ArgumentException();\n        }\n        return Tax",
		"+ 1", "+ 2", "(price);", "(price); // "+strings.Repeat("long ", 30)+"end", "=> 1;", "=> 1; // one").Replace(pricing))
	c := viewtest.TrustedCockpit(t, dir)
	s := show(t, c)
	for _, text := range []string{
		"body | Total", "FORMATTING AND COMMENTS", "cosmetic | Pricing.Other", "0 of 2 read", "7 | + |     if (price < 0)",
		"+ 2 steps added", "PricingTests.Adds", "No test has run yet", "end | ",
	} {
		s.AwaitText(text)
	}

	_, err := c.Tests.Run(t.Context(), tests.Request{})
	rig.Must(t, err)
	s.AwaitText("throw new ArgumentException(); | untested")
	s.AwaitText("1 changed line untested | TESTS  1 | Adds")

	s.Press("Space")
	s.AwaitText("1 of 2 read")
	s.AwaitText("int Pricing.Tax(int price)")
	s.Press("Space")
	s.AwaitText("2 of 2 read")

	// Typing leaves the page alone. The save moves every line, and changes only Tax again.
	review := c.Changes.Get().Review
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: file, Line: 14, Column: 43, Text: "0"}))
	rig.Must(t, c.Documents.ApplyEdit(documents.Edit{File: file, Line: 2, Column: 1, Text: "\n"}))
	_, err = c.Analysis.Check(t.Context(), c.Abs(file))
	rig.Must(t, err)
	if s.AwaitText("2 of 2 read"); c.Changes.Get().Review != review {
		t.Error("typing has changed the page")
	}
	rig.Must(t, c.Documents.Save(file))
	s.AwaitText("1 of 2 read")
	s.AwaitText("price + 20; | untested")

	s.Press("Up", "F7", "Enter")
	s.Await("the editor to be at the change", func() bool { return c.Documents.Cursor.Get().Line == 15 })

	rig.Write(t, c.Abs("Shop/Extra.cs"), "class Extra { }\n")
	s.Run("view.changes")
	s.AwaitText("added | Extra")
	git(t, dir, "branch", "before")
	git(t, dir, "add", "--all")
	git(t, dir, "commit", "--message", "second")
	s.AwaitText("No changes against HEAD")
	s.Run("changes.base")
	s.Answer("before")
	s.AwaitText("1 of 3 read")
}

func TestAnUntrustedFolderRunsNothing(t *testing.T) {
	dir := repository(t, map[string]string{"A.cs": "class A { }", ".gitattributes": "*.cs filter=mark\n"})
	git(t, dir, "config", "filter.mark.clean", "touch ran; cat")
	rig.Write(t, filepath.Join(dir, "A.cs"), "class B { }")
	show(t, viewtest.Cockpit(t, dir)).AwaitText("trust")
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the repository's filter has run")
	}
}
