package msbuild

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxValues and maxLength bound how far conditions and self-references can make a property's possible values grow.
	maxValues = 32
	maxLength = 16 << 10
	// unknown stands for a value that could not be worked out.
	unknown = "$(?)"
)

// Unresolved reports whether an expanded value still depends on something unknown.
func Unresolved(value string) bool { return strings.Contains(value, "$(") }

// Expand gives every value that text, written in file, may have. A reference
// that only MSBuild can resolve stays as written.
func (p *Project) Expand(text, file string) []string {
	if len(text) > maxLength {
		return []string{unknown}
	}
	start := strings.Index(text, "$(")
	if start < 0 {
		return []string{text}
	}
	end := closing(text, start+1)
	if end < 0 {
		return []string{text}
	}
	values := p.reference(strings.TrimSpace(text[start+2:end]), file)
	if values == nil {
		values = []string{text[start : end+1]}
	}
	var results []string
	for _, rest := range p.Expand(text[end+1:], file) {
		for _, value := range values {
			results = append(results, text[:start]+value+rest)
		}
	}
	return bounded(results)
}

// closing finds the parenthesis that matches the one at open, or returns -1.
func closing(text string, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func bounded(values []string) []string {
	var kept []string
	for _, value := range values {
		if len(value) > maxLength || len(kept) == maxValues {
			return append(kept, unknown)
		}
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func (p *Project) reference(name, file string) []string {
	const separator = string(filepath.Separator)
	switch strings.ToLower(name) {
	case "msbuildthisfiledirectory":
		return []string{filepath.Dir(file) + separator}
	case "msbuildprojectdirectory":
		return []string{p.Dir()}
	case "projectdir":
		return []string{p.Dir() + separator}
	case "msbuildprojectname":
		return []string{strings.TrimSuffix(filepath.Base(p.File), filepath.Ext(p.File))}
	case "msbuildprojectextension":
		return []string{filepath.Ext(p.File)}
	case "solutiondir":
		if p.reader.SolutionDir != "" && p.Values(name) == nil {
			return []string{p.reader.SolutionDir + separator}
		}
	}
	if call := pathFunction.FindStringSubmatch(name); call != nil {
		return p.call(strings.ToLower(call[1]), call[2], file)
	}
	return p.Values(name)
}

var pathFunction = regexp.MustCompile(`(?is)^\[(?:MSBuild|System\.IO\.Path)\]::(\w+)\((.*)\)$`)

// call evaluates the property functions that repositories use to find their own folders.
func (p *Project) call(function, arguments, file string) []string {
	var args []string
	for written := range strings.SplitSeq(arguments, ",") {
		values := p.Expand(strings.Trim(strings.TrimSpace(written), "'\"`"), file)
		if len(values) != 1 || Unresolved(values[0]) || strings.Contains(values[0], "')") {
			return nil
		}
		args = append(args, values[0])
	}
	path := p.Dir()
	for _, part := range args {
		path = Join(path, part)
	}
	switch {
	case function == "getpathoffileabove" && len(args) == 1:
		return []string{p.above(filepath.Dir(file), args[0])}
	case function == "getpathoffileabove" && len(args) == 2:
		return []string{p.above(Join(p.Dir(), args[1]), args[0])}
	case function == "getdirectorynameoffileabove" && len(args) == 2:
		found := p.above(Join(p.Dir(), args[0]), args[1])
		return []string{strings.TrimSuffix(found, string(filepath.Separator)+args[1])}
	case function == "normalizepath":
		return []string{path}
	case function == "normalizedirectory":
		return []string{path + string(filepath.Separator)}
	}
	return nil
}

var comparison = regexp.MustCompile(`^'([^']*)'\s*(==|!=)\s*'([^']*)'$`)

// decide evaluates a condition that is empty, or compares two known strings.
func (p *Project) decide(condition, file string) (holds, decided bool) {
	if condition == "" {
		return true, true
	}
	match := comparison.FindStringSubmatch(condition)
	if match == nil {
		return false, false
	}
	left, right := p.Expand(match[1], file), p.Expand(match[3], file)
	if len(left) != 1 || len(right) != 1 || Unresolved(left[0]+right[0]) || setByCommand.MatchString(condition) {
		return false, false
	}
	equal := strings.EqualFold(left[0], right[0])
	if !equal && (byValue.MatchString(left[0]) && byValue.MatchString(right[0])) {
		return false, false
	}
	return equal == (match[2] == "=="), true
}

var (
	// The command line overrides whatever the files set these properties to.
	setByCommand = regexp.MustCompile(`(?i)\$\((Configuration|TargetFramework)\)`)
	// MSBuild compares numbers and booleans by value, not by spelling.
	byValue = regexp.MustCompile(`(?i)^([-+.\dx]+|!?(true|false|on|off|yes|no))$`)
)

// isDefaultOf reports whether a condition only tests that the named property is unset.
func isDefaultOf(name, condition string) bool {
	return strings.EqualFold(strings.ReplaceAll(condition, " ", ""), "'$("+name+")'==''")
}

var escape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// Unescape undoes MSBuild's %XX escapes.
func Unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		value, _ := strconv.ParseUint(code[1:], 16, 8)
		return string(rune(value))
	})
}
