package adapters

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

// extension is an installed extension of VS Code, or of an editor made from it.
type extension struct {
	Name, Version string
	Contributes   struct{ Debuggers []launchjson.Config }
	folder        string
}

// installedExtensions lists the newest versions first.
func installedExtensions() []extension {
	home, _ := os.UserHomeDir()
	roots := []string{os.Getenv("VSCODE_EXTENSIONS")}
	for _, editor := range []string{
		".vscode", ".vscode-insiders", ".vscode-server", ".vscode-oss", ".cursor", ".local/share/code-server",
	} {
		roots = append(roots, filepath.Join(home, editor, "extensions"))
	}
	found := []extension{}
	for _, root := range slices.DeleteFunc(roots, func(root string) bool { return !filepath.IsAbs(root) }) {
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			e := extension{folder: filepath.Join(root, entry.Name())}
			if manifest, err := store.ReadText(filepath.Join(e.folder, "package.json")); err == nil &&
				json.Unmarshal(manifest, &e) == nil {
				found = append(found, e)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b extension) int {
		return slices.CompareFunc(strings.Split(b.Version, "."), strings.Split(a.Version, "."), func(x, y string) int {
			m, _ := strconv.Atoi(x)
			n, _ := strconv.Atoi(y)
			return cmp.Compare(m, n)
		})
	})
	return found
}

// contributed is the command that an extension's manifest gives for a type.
func (f *Finder) contributed(debugType string) []string {
	for _, e := range f.extensions {
		for _, debugger := range e.Contributes.Debuggers {
			d := debugger.ForThisOS()
			file := launchjson.Path(e.folder, d.Text("program"))
			if d.Text("type") != debugType || !exists(file) {
				continue
			}
			runtime := d.Text("runtime")
			if runtime == "" {
				return append([]string{file}, d.List("args")...)
			}
			runtime = program(runtime, e.folder)
			if runtime != "" {
				return slices.Concat([]string{runtime}, d.List("runtimeArgs"), []string{file}, d.List("args"))
			}
		}
	}
	return nil
}
