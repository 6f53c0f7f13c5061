package launchjson

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// settingDepth stops the expansion of a setting that refers to itself.
const settingDepth = 4

var variable = regexp.MustCompile(`\$\{([^{}]+)\}`)

// Question is an ${input:} or ${command:} that needs an answer.
type Question struct {
	ID, Prompt, Default string
	Options             []string // if set, the answers to choose from
	Secret              bool
	// Process asks for the id of a running process.
	Process bool
}

// Editor is where the cursor is.
type Editor struct {
	File, Selection string
	Line, Column    int
}

// Variables gives the ${…} of a project their values.
type Variables struct {
	Project *Project
	// Ask answers questions. If it is nil, nothing is being started, and a variable that depends on the moment or has no
	// value stays as it is written.
	Ask    func(Question) (string, error)
	Editor Editor
	// Python is the interpreter of ${command:python.interpreterPath}.
	Python func() string
}

// Unresolved reports whether a value still holds a variable.
func Unresolved(value string) bool { return variable.MatchString(value) }

// Expand gives a copy of a configuration with its variables replaced.
func (v Variables) Expand(config Config) (Config, error) {
	x := expansion{Variables: v, inputs: v.Project.inputs}
	return AsConfig(x.value(config)), x.err
}

type expansion struct {
	Variables
	inputs []Config
	depth  int
	// secrets are the answers to inputs that are passwords.
	secrets []string
	err     error
}

func (x *expansion) value(value any) any {
	if object := AsConfig(value); object != nil {
		expanded := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(object)) { // so that questions keep their order
			expanded[x.text(key)] = x.value(object[key])
		}
		return expanded
	}
	switch value := value.(type) {
	case string:
		return x.text(value)
	case []any:
		expanded := make([]any, len(value))
		for i, item := range value {
			expanded[i] = x.value(item)
		}
		return expanded
	}
	return value
}

func (x *expansion) text(written string) string {
	return variable.ReplaceAllStringFunc(written, func(whole string) string {
		if x.err != nil {
			return whole
		}
		name, argument, _ := strings.Cut(whole[2:len(whole)-1], ":")
		value, known, err := x.lookUp(name, argument)
		if err != nil && x.Ask != nil {
			x.err = fmt.Errorf("%s: %w", whole, err)
		}
		if err != nil || !known { // the adapter may know it, as with ${port}
			return whole
		}
		return value
	})
}

func (x *expansion) lookUp(name, argument string) (value string, known bool, err error) {
	switch name {
	case "workspaceFolder", "workspaceRoot", "cwd":
		value, err = x.folder(argument)
	case "workspaceFolderBasename", "workspaceRootFolderName":
		value, err = x.folder(argument)
		value = filepath.Base(value)
	case "userHome":
		value, err = os.UserHomeDir()
	case "pathSeparator", "/":
		value = string(filepath.Separator)
	case "execPath":
		if x.Ask == nil {
			return "", false, nil
		}
		value, err = os.Executable()
	case "env":
		value = os.Getenv(argument)
	case "config":
		value, err = x.setting(argument)
	case "defaultBuildTask":
		value, err = x.Project.defaultBuildTask()
	case "input", "command", "command.pickProcess":
		if x.Ask == nil {
			return "", false, nil
		}
		value, err = x.ask(name, argument)
	default:
		value, known = x.ofEditor(name)
		if known && (x.Ask == nil || x.Editor.File == "") {
			err = fmt.Errorf("no file is open in the editor: open the one to run")
		}
		return value, known, err
	}
	return value, true, err
}

func (x *expansion) folder(name string) (string, error) {
	if name == "" || name == x.Project.Name {
		return x.Project.Folder, nil
	} else if folder, found := x.Project.folders[name]; found {
		return folder, nil
	}
	return "", fmt.Errorf("there is no folder of that name: add the .code-workspace that has it")
}

func (x *expansion) setting(key string) (string, error) {
	value, found := x.Project.Setting(key)
	if !found || x.depth == settingDepth {
		return "", fmt.Errorf("there is no such setting: add it to .vscode/settings.json")
	}
	x.depth++
	defer func() { x.depth-- }()
	return x.text(value), nil
}

func (x *expansion) ofEditor(name string) (value string, known bool) {
	file, folder := x.Editor.File, x.Project.Folder
	relative, _ := filepath.Rel(folder, file)
	value, known = map[string]string{
		"file": file, "fileDirname": filepath.Dir(file), "fileDirnameBasename": filepath.Base(filepath.Dir(file)),
		"fileBasename": filepath.Base(file), "fileExtname": filepath.Ext(file),
		"fileBasenameNoExtension": strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)),
		"relativeFile":            relative, "relativeFileDirname": filepath.Dir(relative),
		"fileWorkspaceFolder": folder, "fileWorkspaceFolderBasename": filepath.Base(folder),
		"lineNumber": strconv.Itoa(x.Editor.Line), "columnNumber": strconv.Itoa(x.Editor.Column),
		"selectedText": x.Editor.Selection,
	}[name]
	return value, known
}

// ask gets the value of an input or a command. Commands belong to VS Code's extensions, so the person is asked instead.
func (x *expansion) ask(kind, id string) (string, error) {
	switch lower := strings.ToLower(kind + id); {
	case kind == "input":
	case strings.Contains(lower, "pickremoteprocess"):
		return x.Ask(RemoteProcessQuestion)
	case strings.Contains(lower, "pick") && strings.Contains(lower, "process"):
		return x.Ask(ProcessQuestion)
	case id == "python.interpreterPath" && x.Python != nil:
		return x.Python(), nil
	default:
		return x.Ask(Question{ID: id, Prompt: "The value of VS Code's command " + id})
	}
	i := slices.IndexFunc(x.inputs, func(input Config) bool { return input.Text("id") == id })
	if i < 0 {
		return "", fmt.Errorf(`"inputs" has none with that id: add it`)
	}
	input := x.inputs[i]
	quiet := expansion{Variables: Variables{Project: x.Project}}
	question := Question{
		ID: id, Prompt: cmp.Or(input.Text("description"), id), Secret: input["password"] == true,
		Default: quiet.text(cmp.Or(input.Text("default"), input.Object("args").Text("default"))),
	}
	for _, option := range input.Items("options") {
		question.Options = append(question.Options, quiet.text(text(option)+AsConfig(option).Text("value")))
	}
	answer, err := x.Ask(question)
	if question.Secret && answer != "" {
		x.secrets = append(x.secrets, answer)
	}
	return answer, err
}

// ProcessQuestion asks which process to attach to.
var ProcessQuestion = Question{ID: "processId", Prompt: "The id of the process to attach to", Process: true}

// RemoteProcessQuestion is ProcessQuestion for a pipeTransport, where this machine's processes must not be offered.
var RemoteProcessQuestion = Question{ID: "processId", Prompt: "The id of the process to attach to, at the other end of the pipe"}
