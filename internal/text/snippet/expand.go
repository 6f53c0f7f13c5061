// Package snippet reads and expands snippets in VS Code's format.
package snippet

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightdeck/internal/text"
)

// maxNesting is deeper than any real snippet nests its placeholders.
const maxNesting = 16

// Expanded is the text of a snippet, with its tab stops in the order in which Tab visits them. A stop has one range for
// each place that repeats it. The last stop is where typing goes on.
type Expanded struct {
	Text  string
	Stops [][]text.Selection
}

// Variables gives the values that a snippet can name. ENCLOSING_TYPE is our own, and the others are VS Code's.
func Variables(file, enclosingType string) map[string]string {
	name, now := filepath.Base(file), time.Now()
	base := strings.TrimSuffix(name, filepath.Ext(name))
	if enclosingType == "" {
		enclosingType = base
	}
	return map[string]string{
		"ENCLOSING_TYPE": enclosingType, "TM_FILENAME": name, "TM_FILENAME_BASE": base, "TM_FILEPATH": file,
		"TM_DIRECTORY": filepath.Dir(file), "TM_SELECTED_TEXT": "", "CURRENT_YEAR": now.Format("2006"),
		"CURRENT_MONTH": now.Format("01"), "CURRENT_DATE": now.Format("02"), "CURRENT_HOUR": now.Format("15"),
		"CURRENT_MINUTE": now.Format("04"),
	}
}

// field matches the start of $1, ${1}, ${1:default}, ${1|a,b|} and ${1/from/to/}, and the same with a variable's name.
var field = regexp.MustCompile(`^\$(?:(\d+|[A-Za-z_]\w*)|\{(\d+|[A-Za-z_]\w*)(?:\}|(:)|\|([^,|]*)[^|]*\|\}|(?:/(?:\\.|\$\{[^}]*\}|[^/])*){2}/\w*\}))`)

type expander struct {
	variables map[string]string
	defaults  map[int]string
	stops     map[int][]text.Selection
	out       []byte
}

// Expand fills in a snippet's body. Whatever is not a field stays as it is written.
func Expand(body string, variables map[string]string) Expanded {
	x := expander{variables: variables, defaults: map[int]string{}}
	for range 2 { // a stop may be repeated before the place that gives its default
		x.stops, x.out = map[int][]text.Selection{}, nil
		x.read(body, 0)
	}
	last := x.stops[0]
	if last == nil {
		last = []text.Selection{text.Caret(len(x.out))}
	}
	delete(x.stops, 0)
	expanded := Expanded{Text: string(x.out)}
	for _, number := range slices.Sorted(maps.Keys(x.stops)) {
		expanded.Stops = append(expanded.Stops, x.stops[number])
	}
	expanded.Stops = append(expanded.Stops, last)
	return expanded
}

// read expands text up to the brace that closes a default, and returns what follows that brace.
func (x *expander) read(rest string, depth int) string {
	for rest != "" {
		switch match := field.FindStringSubmatch(rest); {
		case match != nil && depth < maxNesting:
			rest = x.fill(match, rest[len(match[0]):], depth)
		case rest[0] == '}' && depth > 0:
			return rest[1:]
		case rest[0] == '\\' && len(rest) > 1 && strings.ContainsRune(`$}\`, rune(rest[1])):
			x.out, rest = append(x.out, rest[1]), rest[2:]
		default:
			x.out, rest = append(x.out, rest[0]), rest[1:]
		}
	}
	return ""
}

func (x *expander) fill(match []string, rest string, depth int) string {
	name, start := match[1]+match[2], len(x.out)
	x.out = append(x.out, match[4]...)
	number, err := strconv.Atoi(name)
	isVariable := err != nil
	value, known := x.variables[name]
	switch {
	case match[3] != "" && value != "":
		unused := expander{defaults: map[int]string{}, stops: map[int][]text.Selection{}}
		rest = unused.read(rest, depth+1)
	case match[3] != "":
		rest = x.read(rest, depth+1)
	case isVariable && !known:
		value = name
	}
	if isVariable {
		x.out = append(x.out, value...)
		return rest
	}
	if len(x.out) == start {
		x.out = append(x.out, x.defaults[number]...)
	} else if x.defaults[number] == "" && len(x.out)-start <= text.LongLine {
		x.defaults[number] = string(x.out[start:])
	}
	x.stops[number] = append(x.stops[number], text.Selection{Anchor: start, Caret: len(x.out)})
	return rest
}
