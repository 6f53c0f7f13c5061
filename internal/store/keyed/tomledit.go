package keyed

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Text returns the file's text, with the changes made so far.
func (t *TOML) Text() string { return t.text }

// Set gives the key at path a value, which is written in TOML. A new key goes after its siblings, and follows their
// style. Every other byte of the file stays as it is.
func (t *TOML) Set(path []string, value string) error {
	if i := slices.IndexFunc(t.spans, func(s span) bool { return !s.header && slices.Equal(s.path, path) }); i >= 0 {
		return t.replace(extent{t.spans[i].value, t.spans[i].end}, value)
	}
	table := path[:len(path)-1]
	// Find the last key that is written in this table, or that reaches into the table with a dotted name.
	for _, sibling := range slices.Backward(t.spans) {
		if base := len(sibling.path) - len(sibling.keys); !sibling.header && base <= len(table) &&
			within(sibling.path, table) && (base == len(table) || len(sibling.path) > len(table)) {
			return t.insertAfter(sibling, KeyText(path[base:]...)+" = "+value)
		}
	}
	return t.setFirst(path, value)
}

// setFirst writes the first key of a table.
func (t *TOML) setFirst(path []string, value string) error {
	table, line := path[:len(path)-1], KeyText(path[len(path)-1])+" = "+value
	for _, place := range t.spans {
		switch {
		case place.header && slices.Equal(place.path, table):
			return t.insertAfter(place, line)
		case place.inline && slices.Equal(place.path, table):
			return t.replace(extent{place.value + 1, place.value + 1}, " "+line+" ")
		}
	}
	switch {
	case len(table) == 0:
		at := len(t.text)
		if len(t.spans) > 0 {
			at = t.commentsAbove(t.lineStart(t.spans[0].start))
		}
		return t.insertLines(at, line+"\n")
	case slices.ContainsFunc(t.spans, func(s span) bool { return s.header && within(s.path, table) }):
		return t.Append("[" + KeyText(table...) + "]\n" + line + "\n")
	}
	return t.Set(table, "{ "+line+" }")
}

// AddTables adds new tables under parent. Each is given as its key and its
// "key = value" lines.
func (t *TOML) AddTables(parent string, tables []Table) error {
	if slices.ContainsFunc(t.spans, func(s span) bool { return s.inline && slices.Equal(s.path, []string{parent}) }) {
		for _, table := range tables { // a header cannot extend an inline table
			if err := t.Set([]string{parent, table.Key}, "{ "+strings.Join(table.Lines, ", ")+" }"); err != nil {
				return err
			}
		}
		return nil
	}
	var sections []string
	for _, table := range tables {
		sections = append(sections, "["+KeyText(parent, table.Key)+"]\n"+strings.Join(table.Lines, "\n")+"\n")
	}
	return t.Append(strings.Join(sections, "\n"))
}

// Table is a table to add.
type Table struct {
	Key   string
	Lines []string
}

// Append adds whole lines at the end of the file, after an empty line.
func (t *TOML) Append(lines string) error {
	if lines == "" {
		return nil
	}
	if t.text != "" && !strings.HasSuffix(t.text, t.newline()+t.newline()) {
		lines = "\n" + lines
	}
	return t.insertLines(len(t.text), lines)
}

// Delete removes the key at path and all that lies under it.
func (t *TOML) Delete(path []string) error {
	for {
		i := slices.IndexFunc(t.spans, func(s span) bool { return within(s.path, path) })
		if i < 0 {
			return nil
		}
		if err := t.replace(t.removal(i), ""); err != nil {
			return err
		}
	}
}

var (
	commaAfter  = regexp.MustCompile(`^(\s|#[^\n]*\n)*,[ \t]*`)
	commaBefore = regexp.MustCompile(`,[ \t]*$`)
)

// removal returns the part of the text that must be deleted with span i.
func (t *TOML) removal(i int) extent {
	gone := t.spans[i].extent
	if t.spans[i].enclosed {
		if comma := commaAfter.FindString(t.text[gone.end:]); comma != "" {
			return extent{gone.start, gone.end + len(comma)}
		}
		return extent{gone.start - len(commaBefore.FindString(t.text[t.lineStart(gone.start):gone.start])), gone.end}
	}
	for next := i + 1; t.spans[i].header && next < len(t.spans) && !t.spans[next].header; next++ {
		gone.end = max(gone.end, t.spans[next].end)
	}
	gone = extent{t.lineStart(gone.start), t.lineEnd(gone.end)}
	if gap := t.newline() + t.newline(); t.spans[i].header && strings.HasSuffix(t.text[:gone.start], gap) {
		gone.start -= len(t.newline())
	}
	return gone
}

// Rename changes the last key of path wherever it is written.
func (t *TOML) Rename(path []string, key string) error {
	text := t.text
	for _, place := range slices.Backward(t.spans) {
		if i := len(path) - 1 - (len(place.path) - len(place.keys)); i >= 0 && within(place.path, path) {
			text = text[:place.keys[i].start] + KeyText(key) + text[place.keys[i].end:]
		}
	}
	return t.replace(extent{0, len(t.text)}, text)
}

func within(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func (t *TOML) insertAfter(place span, line string) error {
	if place.enclosed {
		return t.replace(extent{place.end, place.end}, ", "+line)
	}
	rest := t.text[t.lineStart(place.start):]
	indent := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	return t.insertLines(t.lineEnd(place.end), indent+line+"\n")
}

func (t *TOML) insertLines(at int, lines string) error {
	if at > 0 && t.text[at-1] != '\n' {
		lines = "\n" + lines
	}
	return t.replace(extent{at, at}, strings.ReplaceAll(lines, "\n", t.newline()))
}

// replace makes a change, unless the result would not parse.
func (t *TOML) replace(old extent, text string) error {
	changed, err := ParseTOML(t.file, t.text[:old.start]+text+t.text[old.end:])
	if err != nil {
		return fmt.Errorf("the change would break the file, so it was not made: %w", err)
	}
	*t = *changed
	return nil
}

func (t *TOML) newline() string {
	if strings.Contains(t.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (t *TOML) lineStart(offset int) int { return strings.LastIndexByte(t.text[:offset], '\n') + 1 }

func (t *TOML) lineEnd(offset int) int {
	if i := strings.IndexByte(t.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(t.text)
}

// commentsAbove takes the start of a line, and returns the start of the comment lines directly above that line.
func (t *TOML) commentsAbove(at int) int {
	for at > 0 && strings.HasPrefix(strings.TrimSpace(t.text[t.lineStart(at-1):at]), "#") {
		at = t.lineStart(at - 1)
	}
	return at
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// KeyText writes a dotted key.
func KeyText(path ...string) string {
	keys := slices.Clone(path)
	for i, key := range keys {
		if !bareKey.MatchString(key) {
			keys[i] = StringText(key)
		}
	}
	return strings.Join(keys, ".")
}

// StringText writes a string, on one line.
func StringText(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			quoted.WriteString(`\` + `"\nrt`[i:i+1])
		case r < ' ' || r == '\x7f':
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
