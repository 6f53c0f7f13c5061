package scaffold

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Kind is what a template makes.
type Kind string

// The kinds of template.
const (
	Project Kind = "project"
	Item    Kind = "item"
)

// The exit codes of `dotnet new` that are no plain failure.
const (
	codeWouldOverwrite   = 73
	codeNoTemplates      = 103
	codePostActionFailed = 105
)

// Template is an installed template, in one of its languages.
type Template struct {
	Title, ShortName string
	// Language is empty for a template that has none.
	Language string
	Tags     []string
}

// Solution makes an empty solution, in the SDK's default format.
var Solution = Template{Title: "Solution File", ShortName: "sln"}

// Named reports whether the template wants a name. A configuration file has its own.
func (t Template) Named() bool {
	return t.Language != "" || !slices.Contains(t.Tags, "Config") && !slices.Contains(t.Tags, "MSBuild")
}

// Templates lists the installed templates of a kind. With a project, they are those that suit it.
func (t Tool) Templates(ctx context.Context, kind Kind, project string) ([]Template, error) {
	args := []string{"new", "list", "--type", string(kind), "--columns", "language", "--columns", "tags"}
	if project != "" {
		args = append(args, "--project", project)
	}
	table, err := t.ask(ctx, args...)
	if exitedWith(err, codeNoTemplates) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseTemplates(table)
}

var (
	ruleRow   = regexp.MustCompile(`^-+( +-+){3}\s*$`)
	cellGap   = regexp.MustCompile(` {2,}`)
	languages = regexp.MustCompile(`^(\[[^\]]+\]|[CFQ]#|VB)(,|$)|\[[^\]]+\]`)
)

// parseTemplates reads the table of `dotnet new list`, which has no other form. Its cells are told apart by their gaps,
// because the columns do not line up after wide characters.
func parseTemplates(table string) (templates []Template, err error) {
	lines := strings.Split(table, "\n")
	rule := slices.IndexFunc(lines, ruleRow.MatchString)
	if rule < 0 {
		return nil, errors.New("dotnet new list has printed no table of templates: " + gist(table))
	}
	for _, line := range lines[rule+1:] {
		cells := cellGap.Split(strings.TrimSpace(line), -1)
		if len(cells) < 2 {
			break
		}
		template, names := Template{Title: cells[0]}, ""
		template.ShortName, _, _ = strings.Cut(cells[1], ",")
		for _, cell := range cells[2:] {
			if languages.MatchString(cell) {
				names = cell
			} else {
				template.Tags = strings.Split(cell, "/")
			}
		}
		for name := range strings.SplitSeq(names, ",") {
			template.Language = strings.Trim(name, "[]")
			templates = append(templates, template)
		}
	}
	return templates, nil
}

// ErrUnfinished means that a template has written its files, but a later step has failed, such as the restore.
var ErrUnfinished = errors.New("a step after it has failed, such as restoring its packages: see Output")

// New fills a folder from a template. It overwrites nothing. project, if set, is the one that an item is for.
func (t Tool) New(ctx context.Context, template Template, name, folder, project string) error {
	args := []string{"new", template.ShortName, "--output", folder, "--no-update-check"}
	for _, option := range [][2]string{{"--name=", name}, {"--language=", template.Language}, {"--project=", project}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	switch err := t.run(ctx, args...); {
	case exitedWith(err, codePostActionFailed):
		return ErrUnfinished
	case exitedWith(err, codeWouldOverwrite):
		return errors.New("nothing was made, because it would overwrite a file: Output says which")
	default:
		return err
	}
}
