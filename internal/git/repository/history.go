package repository

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"time"
)

// MostHistory is how many commits of a file History lists. It keeps the answer quick for the oldest files.
const MostHistory = 2000

// Commit is one commit, and the file that it was asked about.
type Commit struct {
	Hash, Author, Subject string
	Time                  time.Time
	// Path is the file's path in this commit. From is its path before, if the commit renamed it.
	Path, From string
}

// Short abbreviates a commit's hash.
func Short(hash string) string {
	const digits = 8
	return hash[:min(len(hash), digits)]
}

// History lists the commits that changed a file, newest first, and follows it through renames.
func (r Repository) History(ctx context.Context, path string) ([]Commit, error) {
	out, err := r.read(ctx, "log", "-z", "--follow", "--name-status", "--root", "--no-show-signature", "--no-textconv",
		"--no-ext-diff", "--no-color", "--encoding=UTF-8", "--max-count="+strconv.Itoa(MostHistory),
		"--format=%H%n%aN%n%at%n%s", "HEAD", "--", literal(path))
	return parseHistory(out, path), err
}

// parseHistory reads for each commit a record with its description. A record that starts with a line end follows it
// with a letter, and then one record with the path, or two after a rename or a copy.
func parseHistory(out, path string) (commits []Commit) {
	all := records(out)
	for i := 0; i < len(all); i++ {
		letter, isChange := strings.CutPrefix(all[i], "\n")
		if !isChange {
			if lines := strings.SplitN(all[i], "\n", 4); len(lines) == 4 {
				commits = append(commits, Commit{Hash: lines[0], Author: lines[1], Time: unixTime(lines[2]), Subject: lines[3], Path: path})
			}
			continue
		}
		if len(commits) == 0 || i+1 == len(all) {
			break
		}
		last := &commits[len(commits)-1]
		i++
		last.Path, path = all[i], all[i]
		if strings.ContainsAny(letter, "RC") && i+1 < len(all) {
			i++
			last.From, last.Path = path, all[i]
		}
	}
	return commits
}

func unixTime(seconds string) time.Time {
	number, _ := strconv.ParseInt(seconds, 10, 64) // git prints no time for a damaged commit
	return time.Unix(number, 0)
}

// Blame finds the commit that last changed the line at an offset of content, which is the file as the person sees it.
// The Hash is empty for a line that is not committed.
func (r Repository) Blame(ctx context.Context, path string, content []byte, offset int) (Commit, error) {
	if offset >= len(content) {
		return Commit{}, nil
	}
	line := strconv.Itoa(1 + bytes.Count(content[:offset], []byte("\n")))
	out, err := r.readWith(ctx, command{input: string(content), args: []string{
		"blame", "--porcelain", "--no-textconv", "--encoding=UTF-8", "-L", line + "," + line, "--contents", "-", "--", path,
	}})
	return parseBlame(out), err
}

func parseBlame(out string) (commit Commit) {
	hash, _, _ := strings.Cut(out, " ")
	if strings.Trim(hash, "0") == "" {
		return Commit{}
	}
	commit.Hash = hash
	for line := range strings.Lines(out) {
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); name {
		case "author":
			commit.Author = value
		case "author-time":
			commit.Time = unixTime(value)
		case "summary":
			commit.Subject = value
		case "filename":
			commit.Path = unquote(value)
		case "previous":
			_, path, _ := strings.Cut(value, " ")
			commit.From = unquote(path)
		}
	}
	if commit.From == commit.Path {
		commit.From = ""
	}
	return commit
}

// unquote reads a path that git has put in quotes, with the escapes of C, because it has unusual characters.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}
