package conflict_test

import (
	"strings"
	"testing"

	"flightdeck/internal/text"
	"flightdeck/internal/text/conflict"
)

func TestEachSideIsKeptWithItsLineEnds(t *testing.T) {
	const marked = "Title\n=======\n<<<<<<< HEAD\nours\n========\n||||||| base\nold\n=======\ntheirs\n>>>>>>> topic\nend"
	for _, end := range []string{"\n", "\r\n"} {
		in := text.New(strings.ReplaceAll(marked, "\n", end))
		found := conflict.Find(in)
		if len(found) != 1 {
			t.Fatalf("the conflicts are %v", found)
		}
		for sides, kept := range map[[2]bool]string{
			{true, false}: "ours\n========\n", {false, true}: "theirs\n", {true, true}: "ours\n========\ntheirs\n",
		} {
			got := in.Apply(text.Edits{found[0].Resolve(in, sides[0], sides[1])}).String()
			if want := strings.ReplaceAll("Title\n=======\n"+kept+"end", "\n", end); got != want {
				t.Errorf("%v gives %q, not %q", sides, got, want)
			}
		}
	}
}

func FuzzResolvingLeavesLessText(f *testing.F) {
	f.Add("<<<<<<< a\n<<<<<<<<< b\n=========\n>>>>>>>>> c\n=======\n|||||||\n>>>>>>>")
	f.Fuzz(func(t *testing.T, content string) {
		in := text.New(content)
		for _, c := range conflict.Find(in) {
			edit := c.Resolve(in, true, true)
			if c.Start >= c.Base || c.Base > c.Middle || c.Middle >= c.End || edit.Growth() >= 0 {
				t.Errorf("%+v in %q gives %+v", c, content, edit)
			}
		}
	})
}
