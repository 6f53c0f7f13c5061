package dotnet_test

import (
	"path/filepath"
	"testing"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/testkit/rig"
)

func TestInspectApplication(t *testing.T) {
	const console = `{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}`
	dir := rig.Dir(t, map[string]string{
		"My.Tool.dll": "", "My.Tool.runtimeconfig.json": "\ufeff" + console,
		"Wpf.dll": "", "Wpf.runtimeconfig.json": `{"runtimeOptions": {"frameworks": [{"name": "Microsoft.WindowsDesktop.App", "version": "10.0.0"}]}}`,
		"Ava.dll": "", "Ava.runtimeconfig.json": console, "Ava.deps.json": `{"targets": {"x": {"Avalonia.Desktop/11.0.0": {}}}}`,
		"Own.dll": "", "Own.runtimeconfig.json": console,
		"Own.deps.json": `{"libraries": {"Views/1.0.0": {"type": "project"}}}`, "Views.dll": "\x00libgtk-3.so.0\x00",
		"Native.exe": "", "Native.dll": "",
	})
	for program, want := range map[string]dotnet.Application{
		"My.Tool.exe": {Assembly: "My.Tool.dll", Type: "console", RuntimeMajor: 8},
		"My.Tool":     {Assembly: "My.Tool.dll", Type: "console", RuntimeMajor: 8},
		"Wpf.EXE":     {Assembly: "Wpf.dll", Type: "gui", RuntimeMajor: 10},
		"Ava.dll":     {Assembly: "Ava.dll", Type: "gui", RuntimeMajor: 8},
		"Own.dll":     {Assembly: "Own.dll", Type: "gui", RuntimeMajor: 8},
		"Native.exe":  {Assembly: "Native.exe"},
	} {
		want.Assembly = filepath.Join(dir, want.Assembly)
		if got := dotnet.Inspect(filepath.Join(dir, program)); got != want {
			t.Errorf("%s is %+v, want %+v", program, got, want)
		}
	}
}
