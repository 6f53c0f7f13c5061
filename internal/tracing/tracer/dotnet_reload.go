package tracer

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const reloadFile = "Flightdeck.Reload.dll"

// ReloadAgent gives the assembly that takes edits inside a program. It is compiled with the tracer.
func ReloadAgent(ctx context.Context) (string, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return "", err
	}
	folder, err := compileDotNet(ctx, sdk, nil)
	return filepath.Join(folder, reloadFile), err
}

// MainAssembly gives the assembly that a launch starts, also if that is a test host.
func MainAssembly(c launchjson.Config) string { return dotnet.Inspect(hostProgram(c)).Assembly }

// Assemblies lists the assemblies of a launch that may have been built from the user's source, given the program's own.
// Where the launch runs a woven copy, the list has that copy. Woven reports whether there is any.
func Assemblies(c launchjson.Config, program string) (assemblies []string, woven bool) {
	assemblies = readDotNetProgram(program).own
	copies := copiesOf(c, filepath.Dir(store.Resolve(program)))
	for i, assembly := range assemblies {
		if file, has := copies[filepath.Base(assembly)]; has {
			assemblies[i], woven = file, true
		}
	}
	return assemblies, woven
}

// copiesOf reads the launch's manifest, if it has one, and gives each copy by its file name.
func copiesOf(c launchjson.Config, built string) map[string]string {
	copies := map[string]string{}
	for _, file := range filepath.SplitList(c.Env()["DOTNET_ADDITIONAL_DEPS"]) {
		var manifest struct {
			Targets map[string]map[string]struct{ RuntimeTargets map[string]struct{} }
		}
		if !strings.HasSuffix(file, manifestSuffix) {
			continue
		}
		text, _ := os.ReadFile(file)
		_ = json.Unmarshal(text, &manifest) // the host ignores a manifest that it cannot read, too
		for asset := range manifest.Targets[manifestFramework][manifestLibrary].RuntimeTargets {
			copies[filepath.Base(asset)] = filepath.Join(built, asset)
		}
	}
	return copies
}
