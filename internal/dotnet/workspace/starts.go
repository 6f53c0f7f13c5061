package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"flightdeck/internal/store/keyed"
)

// Start is an entry of a .slnLaunch file: projects that Visual Studio starts together.
type Start struct {
	Name, File string
	Targets    []StartTarget
}

// StartTarget is a project to start, with its launchSettings profile if one is named.
type StartTarget struct{ Project, Profile string }

func (l *loader) readStarts(base string) {
	file, _ := l.reader.Find("", base+".slnLaunch")
	l.Sources = append(l.Sources, file)
	root, err := keyed.ReadJSON(file)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	l.report(file, err)
	if err == nil && root.Kind != keyed.Array {
		l.complain(file, root.Line, "must be an array of launch entries, not %s", root.Kind)
		return
	}
	for _, item := range root.Items {
		start := Start{Name: item.Get("Name").Text, File: file}
		for _, project := range item.Get("Projects").Items {
			if !strings.EqualFold(project.Get("Action").Text, "None") {
				path, _ := l.reader.Find(filepath.Dir(file), project.Get("Path").Text)
				start.Targets = append(start.Targets, StartTarget{path, project.Get("DebugTarget").Text})
			}
		}
		l.Starts = append(l.Starts, start)
	}
}
