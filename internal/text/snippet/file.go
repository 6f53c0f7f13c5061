package snippet

import (
	_ "embed" // for the built-in snippets
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// Snippet is a text that a short word stands for.
type Snippet struct {
	Prefix, Description, Body string
	// Languages are VS Code's ids of the languages that it is for. Without any, it is for all.
	Languages []string
}

// IsFor reports whether the snippet is offered in a language.
func (s Snippet) IsFor(language string) bool {
	return s.Languages == nil || slices.Contains(s.Languages, language)
}

//go:embed csharp.json
var builtIn []byte

// BuiltIn lists the snippets that every workspace has.
func BuiltIn() []Snippet {
	snippets, _ := Parse("csharp.json", builtIn) // a test reads the error
	return snippets
}

// lines is a string, or a list of strings.
type lines []string

func (l *lines) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = lines{""}
	return json.Unmarshal(data, &(*l)[0])
}

// Parse reads a file of snippets. One that is named after a language, as csharp.json is, is for that language.
func Parse(file string, content []byte) (snippets []Snippet, err error) {
	var entries map[string]struct {
		Prefix, Body, Description lines
		Scope                     string
	}
	root, err := keyed.ParseJSONSyntax(file, content)
	if err != nil {
		return nil, err
	}
	root.Standardize()
	if err := json.Unmarshal(root.Pack(), &entries); err != nil {
		return nil, store.JSONProblem(file, content, err)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		snippet := Snippet{Description: name, Body: strings.Join(entry.Body, "\n")}
		if len(entry.Description) > 0 {
			snippet.Description = entry.Description[0]
		}
		if language, isNamed := strings.CutSuffix(filepath.Base(file), ".json"); isNamed {
			snippet.Languages = []string{language}
		} else if entry.Scope != "" {
			snippet.Languages = strings.Split(strings.ReplaceAll(entry.Scope, " ", ""), ",")
		}
		for _, snippet.Prefix = range entry.Prefix {
			snippets = append(snippets, snippet)
		}
	}
	return snippets, nil
}
