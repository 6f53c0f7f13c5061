package rig

import (
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/store"
)

// Samples writes the sample of every stored format in a set into a new workspace and into a config folder. In a sample,
// $ROOT stands for the workspace, and a binary file is written in hexadecimal.
func Samples(t testing.TB, set, config string) (dir string) {
	t.Helper()
	const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>`
	dir = Dir(t, map[string]string{
		"First.slnx":     `<Solution><Project Path="App/App.csproj"/></Solution>`,
		"Second.slnx":    `<Solution><Project Path="App/App.csproj"/><Project Path="Tool/Tool.csproj"/></Solution>`,
		"App/App.csproj": project, "Tool/Tool.csproj": project,
		"App/Program.cs": "var total = 0;\ntotal += 2;\nreturn total;\n",
	})
	personal := filepath.Join(config, store.Display(store.ConfigDir(), store.PersonalDir(dir)))
	for from, to := range map[string]string{"config": config, "personal": personal, "workspace": dir} {
		from = Repo("internal", "store", "testdata", "formats", set, from)
		if _, err := os.Stat(from); err != nil { // a later set has only the formats that have changed
			continue
		}
		Must(t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content := []byte(strings.ReplaceAll(Read(t, filepath.Join(from, name)), "$ROOT", dir))
			name, binary := strings.CutSuffix(name, ".hex")
			if binary {
				content, err = hex.DecodeString(strings.ReplaceAll(string(content), "\n", ""))
			}
			Write(t, filepath.Join(to, name), string(content))
			return err
		}))
	}
	return dir
}
