package services

import (
	"fmt"
	"slices"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/system"
	"flightdeck/internal/system/canvas"
)

// namesInError is how many services a message lists.
const namesInError = 20

// List is the services and canvases at one moment.
type List struct {
	Services []system.Service `json:"services"`
	// Missing are the names on canvases and in settings that no service has.
	Missing  []system.Missing `json:"missing"`
	Problems []store.Problem  `json:"problems"`
	// Fault, which is among the Problems, keeps a whole file from being read.
	Fault *store.Problem `json:"-"`
	// Canvases is never empty, and holds the one that Canvas names.
	Canvases []canvas.Canvas `json:"-"`
	Canvas   string          `json:"-"`
	// Added are the folders and .code-workspace files that were added as projects.
	Added []string `json:"-"`
}

// Find gives the service of a name.
func (l List) Find(name string) (system.Service, bool) {
	if i := slices.IndexFunc(l.Services, func(s system.Service) bool { return s.Name == name }); i >= 0 {
		return l.Services[i], true
	}
	return system.Service{}, false
}

// Require is Find with an error that says what there is. Its code is service_not_found.
func (l List) Require(name string) (system.Service, error) {
	service, found := l.Find(name)
	if found {
		return service, nil
	} else if l.Fault != nil {
		return service, host.Fail("service_not_found", "there is no service %q: %w", name, l.Fault)
	} else if i := slices.IndexFunc(l.Missing, func(m system.Missing) bool { return m.Name == name && m.RenamedTo != "" }); i >= 0 {
		return service, host.Fail("service_not_found",
			"%q is not in launch.json; it seems to be renamed to %q, so point it at that", name, l.Missing[i].RenamedTo)
	} else if len(l.Services) == 0 {
		return service, host.Fail("service_not_found",
			"there is no service %q, nor any other: add a configuration to .vscode/launch.json", name)
	}
	var names []string
	for _, other := range l.Services[:min(len(l.Services), namesInError)] {
		names = append(names, fmt.Sprintf("%q", other.Name))
	}
	return service, host.Fail("service_not_found", "there is no service %q: choose one of %s", name, strings.Join(names, ", "))
}

// Current is the canvas that is chosen.
func (l List) Current() canvas.Canvas { return l.Canvases[canvas.Index(l.Canvases, l.Canvas)] }

// Shown gives the list as output shows it: files from the workspace's folder, and no list nil.
func (l List) Shown(root string) List {
	l.Services, l.Missing = append([]system.Service{}, l.Services...), append([]system.Missing{}, l.Missing...)
	l.Problems = append([]store.Problem{}, l.Problems...)
	for i := range l.Services {
		s := &l.Services[i]
		s.File, s.Project = store.Display(root, s.File), store.Display(root, s.Project)
	}
	for i := range l.Problems {
		l.Problems[i].File = store.Display(root, l.Problems[i].File)
	}
	return l
}
