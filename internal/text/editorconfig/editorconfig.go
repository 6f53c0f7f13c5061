// Package editorconfig says how a file should be indented, and how its lines should end. It follows the .editorconfig
// files, or else the way that the file is already written.
package editorconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/text"
)

// FileName is the name of the files that are read.
const FileName = ".editorconfig"

const (
	defaultIndent = 4
	maxIndent     = 32
	// sampleLines is enough of a file to tell how it is indented.
	sampleLines = 200
)

// Style is how new text in a file is written.
type Style struct {
	Tabs             bool
	Indent, TabWidth int
	// EOL applies only to a file that has no line end yet.
	EOL                        string
	TrimTrailing, FinalNewline bool
}

// Default is the style of an empty file with no .editorconfig.
var Default = Style{Indent: defaultIndent, TabWidth: defaultIndent, EOL: "\n"}

// For returns the style of a file. The style is usable even if there is an error, which then names a line that was
// ignored.
func For(file string, content text.Snapshot) (Style, error) {
	var properties []property
	var failure error
	for dir, root := file, false; !root && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		config := filepath.Join(dir, FileName)
		data, err := store.ReadText(config)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				failure = store.AsProblem(config, err)
			}
			continue
		}
		var found []property
		found, root = parse(config, string(data), store.Display(dir, file))
		properties = append(found, properties...)
	}
	style, err := resolve(detect(content), properties)
	return style, cmp.Or(err, failure)
}

type property struct {
	file       string
	line       int
	key, value string
}

// parse gives the properties of the sections that match name.
func parse(file, content, name string) (properties []property, root bool) {
	preamble, applies := true, false
	for i, line := range text.SplitLines(content) {
		line = strings.TrimSpace(line)
		if end := strings.LastIndexByte(line, ']'); strings.HasPrefix(line, "[") && end > 0 {
			preamble, applies = false, matches(strings.TrimSpace(line[1:end]), name)
			continue
		}
		// The specification has no comments after a value, but .NET's tools accept them.
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		separator := strings.IndexAny(line, "=:")
		if separator < 0 {
			continue
		}
		key, value := strings.ToLower(strings.TrimSpace(line[:separator])),
			strings.ToLower(strings.TrimSpace(line[separator+1:]))
		value, _, _ = strings.Cut(strings.Trim(value, `"'`), ":") // .NET allows a severity after a colon
		if preamble && key == "root" {
			root = value == "true"
		} else if applies {
			properties = append(properties, property{file, i + 1, key, strings.TrimSpace(value)})
		}
	}
	return properties, root
}

// allowed lists the values of each key that we use. "N" stands for a width.
var allowed = map[string][]string{
	"indent_style": {"space", "tab"}, "indent_size": {"N", "tab"}, "tab_width": {"N"}, "end_of_line": {"lf", "crlf", "cr"},
	"trim_trailing_whitespace": {"true", "false"}, "insert_final_newline": {"true", "false"},
}

func (p property) check() error {
	values, value := allowed[p.key], p.value
	if n, err := strconv.Atoi(value); err == nil && n >= 1 && n <= maxIndent {
		value = "N"
	}
	if values == nil || value == "unset" || slices.Contains(values, value) {
		return nil
	}
	want := strings.Replace(strings.Join(values, " or "), "N", fmt.Sprintf("a number from 1 to %d", maxIndent), 1)
	return &store.Problem{File: p.file, Line: p.line,
		Message: fmt.Sprintf("%s is %q, and is ignored; use %s", p.key, p.value, want)}
}

func resolve(style Style, properties []property) (_ Style, failure error) {
	values := map[string]string{}
	for _, p := range properties {
		if err := p.check(); err != nil {
			failure = err
		} else {
			values[p.key] = p.value
		}
	}
	if value := values["indent_style"]; value == "tab" || value == "space" {
		style.Tabs = value == "tab"
	}
	indent, _ := strconv.Atoi(values["indent_size"])
	tabWidth, _ := strconv.Atoi(values["tab_width"])
	style.TabWidth = cmp.Or(tabWidth, indent, style.TabWidth)
	style.Indent = cmp.Or(indent, style.Indent)
	if style.Tabs || values["indent_size"] == "tab" {
		style.Indent = style.TabWidth
	}
	style.EOL = cmp.Or(map[string]string{"crlf": "\r\n", "cr": "\r"}[values["end_of_line"]], style.EOL)
	style.TrimTrailing, style.FinalNewline = values["trim_trailing_whitespace"] == "true",
		values["insert_final_newline"] == "true"
	return style, failure
}

// detect finds the commonest step of indentation near the top of a text.
func detect(content text.Snapshot) Style {
	style, tabs, previous := Default, 0, 0
	var steps [2*defaultIndent + 1]int
	for line := 1; line <= min(content.Lines(), sampleLines); line++ {
		start, code := content.LineStart(line), content.IndentEnd(line)
		switch step := code - start - previous; {
		case code == content.LineEnd(line):
			continue
		case content.Byte(start) == '\t':
			tabs++
		case step > 1 && step < len(steps):
			steps[step]++
		}
		previous = code - start
	}
	if most := slices.Max(steps[:]); tabs > most {
		style.Tabs = true
	} else if most > steps[defaultIndent] {
		style.Indent = slices.Index(steps[:], most)
	}
	return style
}

// Tidy returns the edits that the style asks for on saving. The edits touch only the lines that differ from saved, so
// that an unedited line keeps its bytes.
func (s Style) Tidy(saved, now text.Snapshot) (edits text.Edits) {
	if !s.TrimTrailing && !s.FinalNewline {
		return nil
	}
	for _, hunk := range text.DiffLines(text.SplitLines(saved.String()), text.SplitLines(now.String())) {
		for line := hunk.New; line < hunk.New+hunk.NewCount; line++ {
			end := now.LineEnd(line)
			edit := text.Edit{Start: end, End: end}
			if s.TrimTrailing {
				edit.Start = now.LineStart(line) + len(strings.TrimRight(now.Line(line), " \t"))
			}
			if s.FinalNewline && line == now.Lines() && edit.Start > now.LineStart(line) {
				edit.Text = cmp.Or(now.EOL(), s.EOL)
			}
			if edit.Start < end || edit.Text != "" {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}
