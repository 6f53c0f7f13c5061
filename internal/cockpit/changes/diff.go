package changes

import (
	"slices"
	"strings"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

const (
	// wholeLines is the length up to which a diff shows every line. A longer one shows contextLines around each change.
	wholeLines   = 16
	contextLines = 3
)

// DiffLine is a line of a text diff. Old is 0 for an added line, and New for a removed one. Both are 0 where lines are left out.
type DiffLine struct {
	Old, New int
	Text     string
	// Respaced marks a line that both versions have, with other white space.
	Respaced bool
}

// excerpt is some lines of a file, the first of which has the number first.
type excerpt struct {
	first int
	lines []string
}

// texts are both versions of the files that a review's members are in, by absolute path.
type texts struct {
	before, after map[string]string
	abs           func(string) string
	split         map[string][]string
}

func (c *Changes) textsOf(r *Review) texts {
	t := texts{map[string]string{}, map[string]string{}, c.host.Abs, map[string][]string{}}
	for path, file := range r.sources.files {
		if file.before != nil {
			t.before[path] = *file.before
		}
		if file.after != nil {
			t.after[path] = *file.after
		}
	}
	// A new overload can change a member of a file that is as it was.
	for _, member := range r.Members {
		path := c.host.Abs(member.File)
		if _, known := t.after[path]; !known && r.sources.files[path] == nil {
			document, _ := c.documents.Read(path) // a file that has gone since shows no lines
			t.before[path], t.after[path] = document.Text.String(), document.Text.String()
		}
	}
	return t
}

func (t texts) linesOf(m Member) (before, after excerpt) {
	return t.excerpt("before", t.before, m.before), t.excerpt("after", t.after, m.after)
}

func (t texts) excerpt(version string, contents map[string]string, declared *roslyn.Declared) excerpt {
	if declared == nil {
		return excerpt{}
	}
	key := version + declared.File
	if t.split[key] == nil {
		t.split[key] = text.SplitLines(contents[t.abs(declared.File)])
	}
	last := min(declared.LastLine, len(t.split[key]))
	return excerpt{declared.FirstLine, t.split[key][min(max(declared.FirstLine-1, 0), last):last]}
}

// diff compares lines without their white space, so that code which is only indented anew does not count as changed.
func diff(before, after excerpt) (lines []DiffLine) {
	bare := func(lines []string) (all []string) {
		for _, line := range lines {
			all = append(all, strings.Join(strings.Fields(line), " "))
		}
		return all
	}
	line := func(of excerpt, i int) string { return strings.TrimRight(of.lines[i], "\r\n") }
	old, now := 0, 0
	keepUntil := func(end int) {
		for ; now < end; old, now = old+1, now+1 {
			lines = append(lines, DiffLine{before.first + old, after.first + now, line(after, now), line(before, old) != line(after, now)})
		}
	}
	for _, hunk := range text.DiffLines(bare(before.lines), bare(after.lines)) {
		keepUntil(hunk.New - 1)
		for end := old + hunk.OldCount; old < end; old++ {
			lines = append(lines, DiffLine{Old: before.first + old, Text: line(before, old)})
		}
		for end := now + hunk.NewCount; now < end; now++ {
			lines = append(lines, DiffLine{New: after.first + now, Text: line(after, now)})
		}
	}
	keepUntil(len(after.lines))
	return lines
}

// changedLines lists the present lines that are new. White space can be a change too, in a string, if there is no other.
func changedLines(before, after excerpt) (numbers []int) {
	var respaced []int
	hasOthers := false
	for _, line := range diff(before, after) {
		hasOthers = hasOthers || line.Old == 0 || line.New == 0
		if line.Old == 0 {
			numbers = append(numbers, line.New)
		} else if line.Respaced {
			respaced = append(respaced, line.New)
		}
	}
	if !hasOthers {
		return respaced
	}
	return numbers
}

// aroundChanges leaves out the lines that are far from any change. Respaced lines count only if nothing else has changed.
func aroundChanges(all []DiffLine) (shown []DiffLine) {
	isChanged := func(line DiffLine) bool { return line.Old == 0 || line.New == 0 }
	if !slices.ContainsFunc(all, isChanged) {
		isChanged = func(line DiffLine) bool { return line.Respaced }
	}
	if len(all) <= wholeLines || !slices.ContainsFunc(all, isChanged) {
		return all
	}
	for i, line := range all {
		if slices.ContainsFunc(all[max(i-contextLines, 0):min(i+contextLines+1, len(all))], isChanged) {
			shown = append(shown, line)
		} else if len(shown) == 0 || shown[len(shown)-1] != (DiffLine{}) {
			shown = append(shown, DiffLine{})
		}
	}
	return shown
}
