package search

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// minifiedLine is an average length of a line that no person writes in a script or a style sheet.
const minifiedLine = 500

// masks are file masks as patterns over whole paths, in lower case.
type masks struct{ included, excluded []string }

// parseMasks reads masks such as "*.cs, *.{js,ts}; !tests". A mask may match at any depth, unless it starts with "./".
// One that matches a folder stands for all that is in it.
func parseMasks(text string) (m masks, err error) {
	depth := 0
	for mask := range strings.FieldsFuncSeq(text, func(r rune) bool {
		depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
		return r == ';' || r == ',' && depth == 0
	}) {
		pattern, excluded := strings.CutPrefix(strings.ToLower(strings.TrimSpace(mask)), "!")
		pattern, rooted := strings.CutPrefix(strings.ReplaceAll(pattern, `\`, "/"), "./")
		pattern = strings.Trim(pattern, "/")
		if pattern == "" {
			continue
		}
		if !doublestar.ValidatePattern(pattern) {
			return m, fmt.Errorf("the file mask %s has a bracket that is not closed", strings.TrimSpace(mask))
		}
		patterns := []string{pattern, pattern + "/**"}
		if strings.HasPrefix(pattern, ".") && !rooted {
			patterns = append(patterns, "*"+pattern) // .cs means *.cs
		}
		for _, each := range patterns {
			if !rooted {
				each = "**/" + each
			}
			if excluded {
				m.excluded = append(m.excluded, each)
			} else {
				m.included = append(m.included, each)
			}
		}
	}
	return m, nil
}

// Folder is the folder that the search is confined to, as it was typed. It is empty for the whole workspace.
func (m *Matcher) Folder() string {
	return filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(m.query.Folder), `\`, "/"))
}

// Admits reports whether the query's masks let a file be searched. Its path is relative to the workspace, with slashes.
func (m *Matcher) Admits(file string) bool {
	file = strings.ToLower(file)
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }
	return (len(m.masks.included) == 0 || slices.ContainsFunc(m.masks.included, matches)) &&
		!slices.ContainsFunc(m.masks.excluded, matches)
}

// Skips reports whether a file is left out as minified: a source map, or a script or style sheet that is named so or has
// hardly any line ends.
func (m *Matcher) Skips(file, content string) bool {
	name := strings.ToLower(filepath.Base(file))
	stem := strings.TrimSuffix(name, ".map")
	if m.query.Minified || !slices.Contains([]string{".js", ".mjs", ".cjs", ".css"}, path.Ext(stem)) {
		return false
	}
	return stem != name || strings.Contains(name, ".min.") || len(content) > minifiedLine*(strings.Count(content, "\n")+1)
}
