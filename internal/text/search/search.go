// Package search finds and replaces text in a buffer and across a workspace.
package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"sort"
	"strings"
	"unicode/utf8"

	"flightdeck/internal/text"
)

// Query is a search as the person has typed it.
type Query struct {
	Pattern                      string
	Regexp, MatchCase, WholeWord bool
	// Masks, Folder and Minified say which of a workspace's files are searched.
	Masks, Folder string
	Minified      bool
}

// Matcher is a compiled Query. It is safe for concurrent use.
type Matcher struct {
	query   Query
	pattern *regexp.Regexp
	masks   masks
	// needle, if set, is a text that every match contains. It is in lower case unless the query is case-sensitive.
	needle string
}

// Compile checks and compiles a query. An empty query gives a nil Matcher, which matches nothing.
func (q Query) Compile() (*Matcher, error) {
	if q.Pattern == "" {
		return nil, nil
	}
	m := &Matcher{query: q}
	source, flags := q.Pattern, "(?m)"
	if !q.Regexp {
		source, m.needle = regexp.QuoteMeta(strings.ToValidUTF8(source, "\ufffd")), source
	}
	if !q.MatchCase {
		flags, m.needle = "(?mi)", strings.ToLower(m.needle)
	}
	var err error
	m.masks, err = parseMasks(q.Masks)
	if err != nil {
		return nil, err
	}
	m.pattern, err = regexp.Compile(flags + source)
	if err != nil {
		if strings.Contains(source, "(?=") || strings.Contains(source, "(?!") || strings.Contains(source, "(?<=") ||
			strings.Contains(source, "(?<!") {
			return nil, errors.New("look-ahead and look-behind are not supported")
		}
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			return nil, fmt.Errorf("%s: %s", fault.Code, strings.TrimPrefix(fault.Expr, flags))
		}
		return nil, err
	}
	return m, nil
}

// Find lists the first limit matches, or all if limit is negative.
func (m *Matcher) Find(content string, limit int) (found []text.Selection) {
	m.scan(content, limit, func(start, end int, _ string, _ []int) {
		found = append(found, text.Selection{Anchor: start, Caret: end})
	})
	return found
}

// Replace returns an edit for each match. If the query is a regular expression, $1, ${name} and $& in the replacement
// stand for the matched text, and \n and \t stand for a line end and a tab.
func (m *Matcher) Replace(content, replacement, eol string) (edits text.Edits) {
	template := replacement
	if m != nil && m.query.Regexp {
		template = groupReference.ReplaceAllStringFunc(replacement, translateReference)
	}
	m.scan(content, -1, func(start, end int, source string, groups []int) {
		with := replacement
		if m.query.Regexp {
			with = strings.ReplaceAll(string(m.pattern.ExpandString(nil, template, source, groups)), "\n", eol)
		}
		edits = append(edits, text.Edit{Start: start, End: end, Text: with})
	})
	return edits
}

var groupReference = regexp.MustCompile(`\$(?:\d+|\{\w+\}|[&$])?|\\[nt\\]`)

// translateReference converts a group reference from the syntax of other editors to Go's, in which "$1st" would name a
// group called "1st".
func translateReference(reference string) string {
	if fixed, known := map[string]string{`\n`: "\n", `\t`: "\t", `\\`: `\`, "$&": "${0}", "$": "$$",
		"$$": "$$"}[reference]; known {
		return fixed
	}
	return "${" + strings.Trim(reference, "${}") + "}"
}

// scan searches the text as if every "\r\n" were "\n", so that "$" and "\n" work in any file.
func (m *Matcher) scan(content string, limit int, found func(start, end int, source string, groups []int)) {
	if m == nil {
		return
	}
	source, dropped := withoutReturns(content)
	for _, groups := range m.matches(source, limit) {
		start, end := groups[0], groups[1]
		if limit != 0 && (!m.query.WholeWord || wholeWord(source, start, end)) {
			found(start+sort.SearchInts(dropped, start), end+sort.SearchInts(dropped, end), source, groups)
			limit--
		}
	}
}

func (m *Matcher) matches(source string, limit int) (all [][]int) {
	if m.query.WholeWord {
		limit = -1
	}
	haystack := source
	if m.needle != "" && !m.query.MatchCase {
		haystack = lowerASCII(source)
	}
	// For a search that ignores case, package regexp is about fifty times slower than the code below.
	if m.needle == "" || !m.query.MatchCase && text.Units(m.needle) != len(m.needle) {
		return m.pattern.FindAllStringSubmatchIndex(source, limit)
	}
	for at := 0; len(all) != limit; at += len(m.needle) {
		i := strings.Index(haystack[at:], m.needle)
		if i < 0 {
			break
		}
		at += i
		all = append(all, []int{at, at + len(m.needle)})
	}
	return all
}

func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// withoutReturns replaces each "\r\n" with "\n". It also lists the offsets of those line ends in the result.
func withoutReturns(content string) (source string, dropped []int) {
	for at := 0; ; at += 2 {
		i := strings.Index(content[at:], "\r\n")
		if i < 0 {
			return strings.ReplaceAll(content, "\r\n", "\n"), dropped
		}
		at += i
		dropped = append(dropped, at-len(dropped))
	}
}

func wholeWord(source string, start, end int) bool {
	joined := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(source[:at])
		after, _ := utf8.DecodeRuneInString(source[at:])
		return text.IsWord(before) && text.IsWord(after)
	}
	return !joined(start) && !joined(end)
}

// Literal returns the pattern that finds exactly s under the query's options.
func (q Query) Literal(s string) string {
	if q.Regexp {
		return regexp.QuoteMeta(s)
	}
	return s
}
