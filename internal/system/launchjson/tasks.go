package launchjson

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// Task is a task with its variables replaced, and the tasks that come before it.
type Task struct {
	Label, Folder string
	Config        Config
	DependsOn     []*Task

	secrets []string
}

// Masked gives a command line without the passwords that were typed for the task.
func (t *Task) Masked(line string) string {
	for _, secret := range t.secrets {
		line = strings.NewReplacer(Join([]string{secret}), "••••••", secret, "••••••").Replace(line)
	}
	return line
}

type taskFile struct {
	path string
	root keyed.Value
}

// writtenTask is a task with the file's own options merged in.
type writtenTask struct {
	Entry
	file   string
	inputs []Config
}

func (p *Project) tasksFile() string { return filepath.Join(p.Folder, ".vscode", "tasks.json") }

func (p *Project) tasks() (all []writtenTask, err error) {
	own := taskFile{path: p.tasksFile()}
	own.root, err = keyed.ReadJSON(own.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.AsProblem(own.path, err)
	}
	for _, file := range []taskFile{own, p.shared} {
		general := AsConfig(plain(file.root)).ForThisOS()
		var inputs []Config
		for _, input := range general.Items("inputs") {
			inputs = append(inputs, AsConfig(input))
		}
		for _, item := range file.root.Get("tasks").Items {
			all = append(all, writtenTask{Entry{inherit(AsConfig(plain(item)), general), item.Line}, file.path, inputs})
		}
	}
	return all, nil
}

// inherit merges the file's general options into a task, key by key and variable by variable. That differs from a launch
// configuration, whose overrides replace a whole value.
func inherit(written, general Config) Config {
	task, options, env := written.ForThisOS(), map[string]any{}, map[string]any{}
	for _, layer := range []Config{general, written, task} {
		maps.Copy(options, layer.Object("options"))
		maps.Copy(env, layer.Object("options").Object("env"))
	}
	options["env"], task["options"] = env, options
	if task["type"] == nil {
		task["type"] = general["type"]
	}
	if task["command"] == nil && task["dependsOn"] == nil && general["command"] != nil {
		task["command"], task["args"] = general["command"], slices.Concat(general.Items("args"), task.Items("args"))
	}
	return task
}

// labelOf is a task's label, or the one that VS Code gives it.
func labelOf(task Config) string {
	if label := cmp.Or(task.Text("label"), task.Text("taskName")); label != "" {
		return label
	}
	label := task.Text("type") + ": " + cmp.Or(task.Text("script"), task.Text("task"))
	if folder := strings.TrimRight(task.Text("path"), "/"); folder != "" {
		label += " - " + folder
	}
	return label
}

// detected stands in for the tasks that VS Code offers with no entry in tasks.json.
func detected(label string) Config {
	tool, rest, _ := strings.Cut(label, ": ")
	action, where, _ := strings.Cut(rest, " - ")
	switch {
	case tool == "npm" && action != "":
		return Config{"type": "npm", "script": action, "path": where}
	case tool == "tsc" && where != "":
		return Config{"type": "typescript", "tsconfig": where, "option": action}
	case tool == "dotnet" && action != "":
		return Config{"type": "dotnet", "task": rest}
	}
	return nil
}

func (p *Project) defaultBuildTask() (string, error) {
	all, err := p.tasks()
	for _, task := range all {
		if group := task.Config.Object("group"); group.Text("kind") == "build" && group["isDefault"] == true {
			return labelOf(task.Config), nil
		}
	}
	for _, task := range all {
		if task.Config.Text("group") == "build" {
			return labelOf(task.Config), nil
		}
	}
	return "", cmp.Or(err, errors.New("tasks.json has no default build task"))
}

// Task finds the task that a preLaunchTask or postDebugTask names. It gives nil if name is nil.
func (v Variables) Task(name any) (*Task, error) {
	if name == nil || name == "" {
		return nil, nil
	}
	all, err := v.Project.tasks()
	if err != nil {
		return nil, err
	}
	return (&taskSearch{v, all, map[string]*Task{}}).find(name, nil)
}

type taskSearch struct {
	Variables
	all   []writtenTask
	found map[string]*Task
}

func (s *taskSearch) find(name any, chain []string) (*Task, error) {
	label := text(name)
	if identifier := AsConfig(name); identifier != nil {
		label = labelOf(identifier)
	}
	written := writtenTask{Entry: Entry{Config: detected(label)}, file: s.Project.tasksFile()}
	if i := slices.IndexFunc(s.all, func(t writtenTask) bool { return labelOf(t.Config) == label }); i >= 0 {
		written = s.all[i]
	}
	problem := func(format string, args ...any) error {
		return &store.Problem{File: written.file, Line: written.Line, Message: fmt.Sprintf(format, args...)}
	}
	chain = append(slices.Clip(chain), label)
	switch {
	case written.Config == nil:
		return nil, problem("there is no task %q: add it, or correct the name", label)
	case slices.Index(chain, label) < len(chain)-1:
		return nil, problem("the tasks depend on each other: %s", strings.Join(chain, " → "))
	case s.found[label] != nil:
		return s.found[label], nil
	}
	x := expansion{Variables: s.Variables, inputs: written.inputs}
	task := &Task{Label: label, Folder: s.Project.Folder, Config: AsConfig(x.value(written.Config))}
	task.secrets = x.secrets
	if x.err != nil {
		return nil, fmt.Errorf("task %q: %w", label, x.err)
	}
	for _, name := range task.Config.Items("dependsOn") {
		before, err := s.find(name, chain)
		if err != nil {
			return nil, err
		}
		task.DependsOn = append(task.DependsOn, before)
	}
	s.found[label] = task
	return task, nil
}
