package search

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/git"
	"flightdeck/internal/text"
)

const (
	// maxFiles stops a workspace as large as a home folder from being walked for minutes.
	maxFiles = 200_000
	// A Hit shows at most this many bytes before its match, and this many from there on.
	leadIn, previewSize = 160, 240
)

// generated names the folders that hold build output or the state of tools.
var generated = []string{".git", ".vs", ".idea", "bin", "obj", "node_modules", "__pycache__", ".venv"}

// Files lists a workspace's files in order, leaving out build output and what git ignores.
func Files(ctx context.Context, root string) []string {
	var files []string
	listed := git.Files(ctx, root)
	for _, name := range listed {
		if !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			return slices.Contains(generated, part)
		}) {
			files = walk(ctx, filepath.Join(root, filepath.FromSlash(name)), files)
		}
	}
	if len(listed) == 0 {
		files = walk(ctx, root, nil)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func walk(ctx context.Context, top string, files []string) []string {
	// A file that cannot be read cannot be opened either, so it is left out.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || len(files) >= maxFiles:
			return fs.SkipAll
		case err == nil && entry.IsDir() && path != top && slices.Contains(generated, entry.Name()):
			return fs.SkipDir
		case err == nil && (entry.Type().IsRegular() || linksToFile(path, entry)):
			files = append(files, path)
		}
		return nil
	})
	return files
}

func linksToFile(path string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Hit is a match in a file, with the text around it.
type Hit struct {
	File string
	text.Position
	Before, Match, After string
	// Group, if set, is the heading under which the hit's file is listed.
	Group string
}

// Hits lists up to limit matches in a file.
func (m *Matcher) Hits(file, content string, limit int) (hits []Hit) {
	matches := m.Find(content, limit)
	if len(matches) == 0 {
		return nil
	}
	in := text.New(content)
	for _, match := range matches {
		hits = append(hits, NewHit(file, in, match))
	}
	return hits
}

// NewHit makes the Hit for a selection in a file.
func NewHit(file string, in text.Snapshot, match text.Selection) Hit {
	start, at := match.Start(), in.Position(match.Start())
	from := min(max(in.IndentEnd(at.Line), in.Snap(start-leadIn)), start)
	to := min(in.LineEnd(at.Line), in.Snap(start+previewSize))
	end := min(match.End(), to)
	show := func(from, to int) string {
		return strings.Clone(strings.ToValidUTF8(strings.ReplaceAll(in.Slice(from, to), "\t", " "), "\ufffd"))
	}
	hit := Hit{File: file, Position: at, Before: show(from, start), Match: show(start, end), After: show(end, to)}
	if from > in.IndentEnd(at.Line) {
		hit.Before = "…" + strings.TrimLeftFunc(hit.Before, text.IsWord)
	}
	return hit
}
