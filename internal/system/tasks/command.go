package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

// command prepares a task's process. It gives nil for a task that only has dependencies.
func command(task *launchjson.Task) (*exec.Cmd, error) {
	c, options := task.Config, task.Config.Object("options")
	dir := launchjson.Path(task.Folder, cmp.Or(options.Text("cwd"), c.Text("path"), "."))
	var words []string
	switch kind := c.Text("type"); {
	case kind == "npm" && c.Text("script") == "install":
		words = []string{"npm", "install"}
	case kind == "npm":
		words = []string{"npm", "run", c.Text("script")}
	case kind == "typescript":
		words = []string{"npx", "--no-install", "tsc", "-p", c.Text("tsconfig")}
		if c.Text("option") == "watch" {
			words = append(words, "--watch")
		}
	case kind == "dotnet":
		verb, file, _ := strings.Cut(c.Text("task"), " ")
		words = []string{"dotnet", verb}
		if c.Text("file") != "" || exists(launchjson.Path(dir, file)) && file != "" {
			words = append(words, cmp.Or(c.Text("file"), file))
		}
		words = append(words, values(c.Items("args"))...)
	case kind != "" && kind != "shell" && kind != "process":
		return nil, fmt.Errorf("its type, %q, belongs to an extension of VS Code: make it a shell or process task", kind)
	case (len(c.Items("command")) == 0 || c["command"] == "") && len(task.DependsOn) == 0:
		return nil, errors.New("it has neither a command nor dependsOn")
	case len(c.Items("command")) == 0:
		return nil, nil
	case kind == "shell":
		words = inShell(options.Object("shell"), shellLine(c))
	default:
		words = values(append(c.Items("command"), c.Items("args")...))
	}
	if !exists(dir) {
		return nil, fmt.Errorf("the folder it runs in, %s, does not exist", dir)
	}
	env := launchjson.Config{"env": options["env"]}
	env.DefaultEnv("MSBUILDDISABLENODEREUSE", "1") // a node that lingers would hold up the task's end
	// The SDK that setup installed is not on PATH.
	if sdk, err := dotnet.Find(); err == nil {
		env.DefaultEnv("DOTNET_ROOT", sdk.Root)
		env.DefaultEnv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+sdk.Root)
		if words[0] == "dotnet" {
			words[0] = sdk.Exe()
		}
	}
	if filepath.Base(words[0]) != words[0] {
		words[0] = launchjson.Path(dir, words[0])
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, env.Environ()
	return cmd, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// value reads an argument, which may be written as {"value": …, "quoting": …}.
func value(item any) string {
	if quoted := launchjson.AsConfig(item); quoted != nil {
		return strings.Join(values(quoted.Items("value")), " ")
	}
	return launchjson.Config{"": item}.Text("")
}

func values(items []any) (words []string) {
	for _, item := range items {
		words = append(words, value(item))
	}
	return words
}

// shellLine quotes as VS Code does. A command with no arguments is never quoted. Otherwise each word that has a space is quoted.
func shellLine(c launchjson.Config) string {
	items := append(c.Items("command"), c.Items("args")...)
	if line, plain := items[0].(string); plain && len(items) == 1 {
		return line
	}
	words := values(items)
	for i, word := range words {
		quoted := len(word) > 1 && strings.ContainsAny(word[:1], `"'`) && word[0] == word[len(word)-1]
		switch quoting := launchjson.AsConfig(items[i]).Text("quoting"); {
		case quoting == "weak":
			words[i] = `"` + word + `"`
		case quoting == "escape":
			words[i] = strings.ReplaceAll(word, " ", `\ `)
		case quoting == "" && i == 0 && !exists(word): // such as "npm run", with more in args
		case quoting != "" || !quoted && (word == "" || strings.Contains(word, " ")):
			words[i] = launchjson.Join([]string{word})
		case runtime.GOOS != "windows" && strings.Contains(word, ";") && strings.HasPrefix(word, "/"): // MSBuild's /flags:a;b
			words[i] = launchjson.Join([]string{word})
		}
	}
	return strings.Join(words, " ")
}

func inShell(shell launchjson.Config, line string) []string {
	if program := shell.Text("executable"); program != "" {
		args := shell.List("args")
		if len(args) == 0 {
			args = []string{"-c"}
		}
		return slices.Concat([]string{program}, args, []string{line})
	}
	return adapters.Shell(line)
}

// endsPattern is what a background task prints once its first round is done, or "" if that is not known.
func endsPattern(c launchjson.Config) string {
	const tsc = `Compilation complete\.|Found \d+ errors?\. Watching for file changes`
	for _, item := range c.Items("problemMatcher") {
		matcher := launchjson.AsConfig(item)
		for _, key := range []string{"background", "watching"} {
			if ends := matcher.Object(key); ends["endsPattern"] != nil {
				return ends.Text("endsPattern") + ends.Object("endsPattern").Text("regexp")
			}
		}
		if item == "$tsc-watch" || matcher.Text("base") == "$tsc-watch" {
			return tsc
		}
	}
	if c.Text("option") == "watch" {
		return tsc
	}
	return ""
}
