package repository

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/store"
)

// Kind is how a file has changed, as the letter that shows it.
type Kind byte

// The kinds of change. The zero Kind means no change.
const (
	Modified   Kind = 'M'
	Added      Kind = 'A'
	Deleted    Kind = 'D'
	Renamed    Kind = 'R'
	Untracked  Kind = 'U'
	Conflicted Kind = '!'
)

// Change is a file that differs between two of HEAD, the index and the working tree.
type Change struct {
	Path string
	// From is the former path of a renamed file.
	From string
	Kind Kind
}

// Operation is a command that has stopped half-way, such as "merge" or "rebase".
type Operation string

// Merge is the one Operation that an ordinary commit ends.
const Merge Operation = "merge"

// Head says where a repository stands.
type Head struct {
	// Branch is empty while HEAD is detached, and Commit before the first commit.
	Branch, Commit string
	Upstream       string
	Ahead, Behind  int
	Operation      Operation
	// Message is what git proposes for the commit that ends a merge.
	Message string
}

// Status is a repository's head and its changes, each list in the order of the paths.
type Status struct {
	Head
	Conflicts, Staged, Unstaged []Change
}

// Status asks git what has changed.
func (r Repository) Status(ctx context.Context) (Status, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all"}
	if !r.Trusted {
		args = append(args, "--ignore-submodules=dirty") // a submodule has filters of its own
	}
	out, err := r.readWith(ctx, command{args: args, background: true})
	if err != nil {
		return Status{}, err
	}
	status, err := parseStatus(out)
	status.Operation = r.operation()
	if status.Operation == Merge {
		message, _ := store.ReadText(filepath.Join(r.GitDir, "MERGE_MSG")) // without it, the person writes one
		status.Message, _, _ = strings.Cut(string(message), "\n")
	}
	return status, err
}

func (r Repository) operation() Operation {
	for _, sign := range [][2]string{
		{"rebase-apply/applying", "am"}, {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, sign[0])); err == nil {
			return Operation(sign[1])
		}
	}
	return ""
}

// fieldsBeforePath is how many fields each type of status record has before its path.
var fieldsBeforePath = map[byte]int{'1': 8, '2': 9, 'u': 10, '?': 1}

func parseStatus(out string) (status Status, err error) {
	all := records(out)
	for i := 0; i < len(all); i++ {
		record := all[i]
		if header, is := strings.CutPrefix(record, "# "); is {
			status.readHeader(header)
			continue
		}
		before, known := fieldsBeforePath[record[0]]
		fields := strings.SplitN(record, " ", before+1)
		if !known || len(fields) <= before || record[0] != '?' && len(fields[1]) != 2 || record[0] == '2' && i+1 == len(all) {
			return Status{}, fmt.Errorf("git status printed %.100q, which Flightdeck cannot read", record)
		}
		path, from := strings.TrimSuffix(fields[before], "/"), ""
		switch record[0] {
		case '?':
			status.Unstaged = append(status.Unstaged, Change{Path: path, Kind: Untracked})
			continue
		case 'u':
			status.Conflicts = append(status.Conflicts, Change{Path: path, Kind: Conflicted})
			continue
		case '2':
			i++
			from = all[i]
		}
		status.Staged = appendChange(status.Staged, fields[1][0], path, from)
		status.Unstaged = appendChange(status.Unstaged, fields[1][1], path, from)
	}
	return status, nil
}

func appendChange(changes []Change, letter byte, path, from string) []Change {
	switch letter {
	case '.':
		return changes
	case 'R':
		return append(changes, Change{path, from, Renamed})
	case 'A', 'C':
		return append(changes, Change{Path: path, Kind: Added})
	case 'D':
		return append(changes, Change{Path: path, Kind: Deleted})
	}
	return append(changes, Change{Path: path, Kind: Modified})
}

func (h *Head) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.oid" && value != "(initial)":
		h.Commit = value
	case name == "branch.head" && value != "(detached)":
		h.Branch = value
	case name == "branch.upstream":
		h.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &h.Ahead, &h.Behind) // git may print "?" for a count
	}
}

// Paths lists the paths that changes touch, including those that files were renamed from.
func Paths(changes []Change) (paths []string) {
	for _, change := range changes {
		if change.From != "" {
			paths = append(paths, change.From)
		}
		paths = append(paths, change.Path)
	}
	return paths
}
