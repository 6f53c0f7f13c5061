package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"flightdeck/internal/text"
)

// edits are what has happened to the files since a build.
type edits struct {
	// any means that some file of the workspace has changed, and wide that the change may concern every test.
	any, wide bool
	// methods are those whose bodies have been edited.
	methods map[uint64]bool
}

// editsIn compares the files with the build. known holds the modules that have been compared with these files.
func (b *build) editsIn(files Files, known map[*module]edits) edits {
	all := edits{any: b.workspaceOf(files) != b.Workspace, wide: b.dataOf(files) != b.Data, methods: map[uint64]bool{}}
	for _, m := range b.modules {
		if _, found := known[m]; !found {
			known[m] = m.editsIn(files)
		}
		all.wide = all.wide || known[m].wide
		maps.Copy(all.methods, known[m].methods)
	}
	return all
}

func (m *module) editsIn(files Files) edits {
	found := edits{methods: map[uint64]bool{}}
	for number, d := range m.Documents {
		now, isUnsaved := files.unsaved[d.Path]
		if !isUnsaved && files.get(d.Path).content == d.Digest && d.Digest != 0 {
			continue
		}
		if !isUnsaved {
			disk, err := text.ReadFile(d.Path)
			now, found.wide = disk.Text, found.wide || err != nil
		}
		found.wide = found.wide || d.Digest == 0 || !m.addEdited(found.methods, number, now)
	}
	return found
}

// A region is a stretch of a document's text that concerns only one method: one of its blocks, or its expression.
type region struct {
	method     uint64
	start, end int
	isBlock    bool
}

// addEdited adds the methods whose text differs from a document's. It reports false if anything else differs.
func (m *module) addEdited(methods map[uint64]bool, document int, now string) bool {
	built := m.Documents[document].Text
	old := text.New(built)
	regions := m.regions(document, old)
	for _, edit := range text.Diff(old, now) {
		edit = edit.Trimmed(old)
		removed, isInside := built[edit.Start:edit.End], false
		for _, r := range regions {
			if r.start <= edit.Start && edit.End <= r.end {
				// A semicolon would end an expression's member, and another member could follow.
				methods[r.method], isInside = true, isInside || r.isBlock || !strings.Contains(edit.Text, ";")
			}
		}
		// In any other language, every edit counts as wide.
		isCSharp := strings.HasSuffix(m.Documents[document].Path, ".cs")
		switch {
		case isCSharp && isInside && staysInside(removed, edit.Text):
		case isCSharp && !isInside && onlyRemarks(old, edit):
		default:
			return false
		}
	}
	return true
}

func (m *module) regions(document int, in text.Snapshot) (regions []region) {
	for i := range m.Methods {
		var statements []region
		for statement := range m.Methods[i].statements() {
			if s := m.Methods[i].span(statement); s.document == document {
				statements = append(statements, region{m.Methods[i].ID, in.Offset(s.from), in.Offset(s.to), false})
			}
		}
		slices.SortFunc(statements, func(a, b region) int { return cmp.Compare(a.start, b.start) })
		// In a debug build, each brace of a block counts as a statement. Any other statement outside a block may be a
		// declaration too, such as a field with its initialiser, unless it follows an arrow.
		var opened []int
		for _, s := range slices.Compact(statements) {
			arrow := in.SkipBack(s.start, unicode.IsSpace)
			switch written := in.Slice(s.start, s.end); {
			case written == "{":
				opened = append(opened, s.end)
			case written == "}" && len(opened) > 0:
				regions = append(regions, region{s.method, opened[len(opened)-1], s.start, true})
				opened = opened[:len(opened)-1]
			case in.Slice(arrow-len("=>"), arrow) == "=>":
				regions = append(regions, s)
			}
		}
	}
	return regions
}

// staysInside reports whether replacing some text in a body leaves the text after that body as it was read before.
func staysInside(removed, added string) bool {
	// depths gives the lowest and the last depth of braces in a text.
	depths := func(code string) (lowest, last int) {
		for _, c := range code {
			switch c {
			case '{':
				last++
			case '}':
				last--
			}
			lowest = min(lowest, last)
		}
		return lowest, last
	}
	lowestBefore, lastBefore := depths(removed)
	lowestAfter, lastAfter := depths(added)
	both := removed + "\n" + added
	return lowestBefore == lowestAfter && lastBefore == lastAfter && !strings.Contains(both, "#") &&
		strings.Count(both, "/*") == strings.Count(both, "*/")
}

// onlyRemarks reports whether the lines of an edit are blank or comments, before it and after it.
func onlyRemarks(old text.Snapshot, edit text.Edit) bool {
	before := old.Slice(old.LineStart(old.LineAt(edit.Start)), edit.Start)
	after := old.Slice(edit.End, old.LineEnd(old.LineAt(edit.End)))
	code := func(middle string) (lines []string) {
		for line := range strings.Lines(before + middle + after) {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
				lines = append(lines, line)
			}
		}
		return lines
	}
	// A line within a string or a block comment is not what it seems.
	above := old.Slice(0, edit.Start)
	isPlain := !strings.Contains(above, `@"`) && !strings.Contains(above, `@$"`) && strings.Count(above, `"""`)%2 == 0 &&
		strings.LastIndex(above, "/*") <= strings.LastIndex(above, "*/")
	return isPlain && slices.Equal(code(old.Slice(edit.Start, edit.End)), code(edit.Text))
}
