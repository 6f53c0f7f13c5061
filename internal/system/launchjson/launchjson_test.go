package launchjson_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestVariables(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("WORD", "${userHome}")
	dir := rig.Dir(t, map[string]string{
		"all.code-workspace":        `{"folders": [{"path": "api"}, {"name": "Site", "path": "web"}], "settings": {"shared": 7, "a.b": "outranked"}}`,
		"web/index.html":            "",
		"api/.vscode/settings.json": `{"a": {"b": "${workspaceFolderBasename}/x"}, "loop": "${config:loop}"}`,
		"api/.vscode/tasks.json":    `{"tasks": [{"label": "other", "group": "build"}, {"label": "make", "group": {"kind": "build", "isDefault": true}}]}`,
		"api/.vscode/launch.json":   `{"inputs": [{"id": "mode", "type": "pickString", "options": ["a", {"label": "B", "value": "b"}], "default": "b"}]}`,
	})
	listing := launchjson.Variables{Project: launchjson.Read(filepath.Join(dir, "all.code-workspace"))[0]}
	starting := listing
	starting.Editor = launchjson.Editor{File: filepath.Join(dir, "api/src/a.b.js"), Line: 3, Column: 4, Selection: "picked"}
	starting.Ask = func(q launchjson.Question) (string, error) {
		return q.ID + ":" + strings.Join(q.Options, "") + q.Default, nil
	}
	expand := func(v launchjson.Variables, written string) string {
		config, err := v.Expand(launchjson.Config{"deep": []any{map[string]any{"key": written}}})
		if err != nil {
			return err.Error()
		}
		return strings.ReplaceAll(launchjson.AsConfig(config.Items("deep")[0]).Text("key"), dir, "")
	}
	for written, want := range map[string]string{
		"${workspaceFolder}${/}${workspaceRoot}${pathSeparator}${cwd}": "/api//api//api",
		"${workspaceFolder:Site} ${workspaceFolderBasename:Site}":      "/web web",
		"${userHome} ${env:WORD} [${env:UNSET_HERE}]":                  "/home/me ${userHome} []",
		"${config:a.b} ${config:shared} ${defaultBuildTask}":           "api/x 7 make",
		"${port} ${webRoot} ${":                                        "${port} ${webRoot} ${",
	} {
		if listed, started := expand(listing, written), expand(starting, written); listed != want || started != want {
			t.Errorf("%s gave %q and %q", written, listed, started)
		}
	}
	for written, want := range map[string]string{
		"${file} ${relativeFile} ${relativeFileDirname} ${fileDirname} ${fileDirnameBasename}": "/api/src/a.b.js src/a.b.js src /api/src src",
		"${fileBasename} ${fileBasenameNoExtension} ${fileExtname} ${fileWorkspaceFolder}":     "a.b.js a.b .js /api",
		"${lineNumber}:${columnNumber} ${selectedText}":                                        "3:4 picked",
		"${input:mode} ${command:pickProcess} ${command:other}":                                "mode:abb processId: other:",
		"${input:nobody}":  `${input:nobody}: "inputs" has none with that id: add it`,
		"${config:nobody}": "${config:nobody}: there is no such setting: add it to .vscode/settings.json",
		"${config:loop}":   "${config:loop}: there is no such setting: add it to .vscode/settings.json",
	} {
		if listed, started := expand(listing, written), expand(starting, written); listed != written || started != want {
			t.Errorf("%s gave %q and %q", written, listed, started)
		}
	}
	refusal := errors.New("no")
	starting.Ask = func(launchjson.Question) (string, error) { return "", refusal }
	if _, err := starting.Expand(launchjson.Config{"a": "${input:mode}"}); !errors.Is(err, refusal) {
		t.Error(err)
	}
}

const envFile = `# a comment
export A=1
 B = two words  # why
C="line\nbreak \"quoted\" ${A}" # why
D='${A} \n'
E="over
two lines"
COLOR=#fff
URL=http://x/?a=b#c
EMPTY=
nonsense
OPEN='never closed
LAST=${A}${NOT_SET_HERE}
Db:pass-word=pa$SW0RD`

func TestEnvFile(t *testing.T) {
	want := map[string]string{
		"A": "1", "B": "two words", "C": "line\nbreak \"quoted\" 1", "D": `${A} \n`, "E": "over\ntwo lines",
		"COLOR": "#fff", "URL": "http://x/?a=b#c", "EMPTY": "", "LAST": "1${NOT_SET_HERE}", "Db:pass-word": "pa$SW0RD",
	}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		env, problems := launchjson.ParseEnv(launchjson.Node, ".env", []byte(strings.ReplaceAll(envFile, "\n", end)))
		if diff := cmp.Diff(want, env); diff != "" || len(problems) != 2 || problems[0].Line != 11 || problems[1].Line != 12 {
			t.Errorf("with %q: %v\n%s", end, problems, diff)
		}
	}
}

func TestTheEnvFileOfADotNetProgram(t *testing.T) {
	var want map[string]string
	rig.Must(t, json.Unmarshal([]byte(rig.Read(t, "testdata/csharp.json")), &want))
	env, problems := launchjson.ParseEnv(launchjson.DotNet, ".env", []byte(rig.Read(t, "testdata/csharp.env")))
	if diff := cmp.Diff(want, env); diff != "" || len(problems) != 1 || problems[0].Line != 3 {
		t.Errorf("%v\n%s", problems, diff)
	}
}

func FuzzEnvFile(f *testing.F) {
	f.Add(envFile)
	f.Fuzz(func(t *testing.T, text string) {
		env, problems := launchjson.ParseEnv(launchjson.Node, ".env", []byte(text))
		for name := range env {
			if name == "" || strings.ContainsAny(name, "= \n") {
				t.Errorf("%q is no name", name)
			}
		}
		for _, problem := range problems {
			if problem.Line < 1 || problem.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
				t.Errorf("%v is on no line", problem)
			}
		}
	})
}

func TestSplit(t *testing.T) {
	if got, want := launchjson.Split(` a "b c" 'd "e"' f\ g C:\x\y "h\"i" "" `), []string{
		"a", "b c", `d "e"`, "f g", `C:\x\y`, `h"i`, "",
	}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a é'\"\\\n$")))).Draw(t, "words")
		if again := launchjson.Split(launchjson.Join(words)); !slices.Equal(again, words) {
			t.Fatalf("%q came back as %q", words, again)
		}
	})
}
