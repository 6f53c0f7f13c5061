package search_test

import (
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/text/search"
)

func TestMasksChooseFiles(t *testing.T) {
	files := strings.Fields("A.cs src/B.CS src/web/c.ts src/web/d.js tests/src/E.cs Shop.Tests/F.cs")
	for masks, want := range map[string]string{
		"":                     strings.Join(files, " "),
		"*.cs, !*tests":        "A.cs src/B.CS",
		".ts; .js":             "src/web/c.ts src/web/d.js",
		"*.{ts,js},A.cs":       "A.cs src/web/c.ts src/web/d.js",
		"src/*.cs":             "src/B.CS tests/src/E.cs",
		`.\src\, !web/**/*.js`: "src/B.CS src/web/c.ts",
	} {
		matcher, err := search.Query{Pattern: "x", Masks: masks}.Compile()
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !matcher.Admits(file) })
		if strings.Join(got, " ") != want {
			t.Errorf("%q admits %v, want %s", masks, got, want)
		}
	}
	if _, err := (search.Query{Pattern: "x", Masks: "*.[cs"}).Compile(); err == nil {
		t.Error("an open bracket was not refused")
	}
}

func TestALongLeadInStartsAtAWordAfterAnEllipsis(t *testing.T) {
	matcher, _ := search.Query{Pattern: "x"}.Compile()
	short, long := strings.Repeat("abcdef ", 10), strings.Repeat("abcdef ", 40)
	hits := matcher.Hits("f", "  "+short+"x\n"+long+"x", 2)
	if hits[0].Before != short || !strings.HasPrefix(hits[1].Before, "… abcdef ") {
		t.Errorf("the lead-ins are %q and %q", hits[0].Before, hits[1].Before)
	}
}

func FuzzMasks(f *testing.F) {
	f.Add("*.{cs,ts}; !./a/**/[b-c]", "a/b.cs")
	f.Fuzz(func(t *testing.T, masks, file string) {
		matcher, err := search.Query{Pattern: "x", Masks: masks}.Compile()
		if err != nil {
			return
		}
		narrower, err := search.Query{Pattern: "x", Masks: "!*.cs;" + masks}.Compile()
		if err != nil || narrower.Admits(file) && !matcher.Admits(file) {
			t.Errorf("one more exclusion let %q in, or failed: %v", file, err)
		}
	})
}
