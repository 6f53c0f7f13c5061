package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flightdeck/manager/roslyn"
)

// The ways in which a member changes. A file is Added, Removed, Modified or Cosmetic.
const (
	Added     = "added"
	Removed   = "removed"
	Renamed   = "renamed"
	Moved     = "moved"
	Signature = "signature"
	Body      = "body"
	Cosmetic  = "cosmetic"
	Modified  = "modified"
)

// Review is one comparison, as `flightdeck changes --json` prints it.
type Review struct {
	Base string `json:"base"`
	// Commit is empty in a repository without one.
	Commit       string                     `json:"commit"`
	Members      []Member                   `json:"members"`
	Dependencies []roslyn.ChangedDependency `json:"dependencies"`
	Files        []File                     `json:"files"`
	// HasCoverage is false until tests have run. Every changed line is then untested.
	HasCoverage bool `json:"has_coverage"`

	sources sources
	types   []string // the ids of the changed types in the solution map
	added   []roslyn.ChangedDependency
}

// Member is a member or a type that has changed. A removed one has the place and the callers that it had in the base.
type Member struct {
	Symbol string `json:"symbol"`
	Change string `json:"change"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// OldSymbol is set if the member was renamed or moved, alone or with its type.
	OldSymbol string   `json:"old_symbol"`
	Callers   []string `json:"callers"`
	// Tests have run the member, as it is or as it was.
	Tests         []string `json:"tests"`
	UntestedLines []int    `json:"untested_lines"`

	Kind         string   `json:"kind"`
	Signature    string   `json:"signature"`
	OldSignature string   `json:"old_signature,omitempty"`
	OldFile      string   `json:"old_file,omitempty"`
	Also         []string `json:"also,omitempty"`
	Note         string   `json:"note,omitempty"`

	// ID stays the same until the member changes again.
	ID    string `json:"-"`
	Label string `json:"-"`

	before, after *roslyn.Declared
	statements    []int
}

// File is a change outside any member: a file that is not the solution's source, or the usings, attributes, directives,
// comments or markup of one that is.
type File struct {
	File   string `json:"file"`
	Change string `json:"change"`
	Note   string `json:"note,omitempty"`
	// ID stays the same until the file changes again.
	ID string `json:"-"`
}

func memberOf(found roslyn.ChangedMember) Member {
	latest := cmp.Or(found.After, found.Before)
	member := Member{
		Symbol: latest.Symbol, Change: found.Change, File: latest.File, Line: latest.Line, Callers: []string{},
		Kind: found.Kind, Signature: latest.Signature, Also: found.Also, Note: found.Note, ID: found.ID, Label: found.Label,
		before: found.Before, after: found.After, statements: found.Statements,
	}
	if old := found.Before; old != nil {
		member.OldSignature, member.OldFile = unless(old.Signature, latest.Signature), unless(old.File, latest.File)
		if old.Symbol != latest.Symbol || found.Change == Moved {
			member.OldSymbol = old.Symbol
		}
	}
	for _, caller := range found.Callers {
		member.Callers = append(member.Callers, caller.Symbol)
	}
	slices.Sort(member.Callers)
	member.Callers = slices.Compact(member.Callers)
	return member
}

func unless(value, same string) string {
	if value == same {
		return ""
	}
	return value
}

// Story says in a few words what has happened to the member, beyond the name of its change.
func (m Member) Story() string {
	var parts []string
	switch {
	case m.OldSymbol != "" && m.OldSymbol != m.Symbol:
		parts = append(parts, "was "+m.OldSymbol)
	case m.Change == Moved && m.OldFile != "":
		parts = append(parts, "was in "+m.OldFile)
	case m.OldSignature != "":
		parts = append(parts, "was "+m.OldSignature)
	}
	if len(m.Also) > 0 {
		parts = append(parts, "also "+strings.Join(m.Also, " and "))
	}
	if m.Note != "" {
		parts = append(parts, m.Note)
	}
	return strings.Join(parts, "; ")
}

// Against names the base for a person, as in "main (1a2b3c4)".
func (r *Review) Against() string {
	const short = 7
	if r.Commit == "" {
		return "nothing, as there is no commit yet"
	}
	if strings.HasPrefix(r.Commit, r.Base) {
		return r.Commit[:short]
	}
	return fmt.Sprintf("%s (%s)", r.Base, r.Commit[:short])
}

// Summary counts the changes in one sentence.
func (r *Review) Summary() string {
	counts := map[string]int{}
	for _, member := range r.Members {
		counts[member.Change]++
	}
	for _, dependency := range r.added {
		if dependency.Cycle {
			counts["cycle"]++
		}
	}
	var parts []string
	count := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", n, many))
		}
	}
	for _, change := range []string{Added, Removed, Renamed, Moved} {
		count(counts[change], change, change)
	}
	count(counts[Signature], "signature", "signatures")
	count(counts[Body], "body", "bodies")
	count(counts[Cosmetic], Cosmetic, Cosmetic)
	count(len(r.Files), "change outside members", "changes outside members")
	count(len(r.added), "new dependency", "new dependencies")
	count(counts["cycle"], "in a cycle", "in cycles")
	if len(parts) == 0 {
		return fmt.Sprintf("No changes against %s.", r.Against())
	}
	return fmt.Sprintf("Against %s: %s.", r.Against(), strings.Join(parts, ", "))
}
