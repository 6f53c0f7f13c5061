package hotreload_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/hotreload"
	"flightdeck/internal/testkit/rig"
)

// unknownSDK links to every file of the real SDK, except that Roslyn's Edit and Continue service has a method renamed.
func unknownSDK(t *testing.T) string {
	known, root := rig.SDK(t).Root, t.TempDir()
	rig.Must(t, filepath.WalkDir(known, func(path string, entry fs.DirEntry, err error) error {
		twin := filepath.Join(root, strings.TrimPrefix(path, known))
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(twin, 0o700)
		case entry.Name() != "Microsoft.CodeAnalysis.Features.dll" && os.Link(path, twin) == nil:
			return nil
		}
		content := rig.Read(t, path)
		if entry.Name() == "Microsoft.CodeAnalysis.Features.dll" {
			content = strings.ReplaceAll(content, "StartDebuggingSession", "BeginDebuggingSession")
		}
		return os.WriteFile(twin, []byte(content), 0o700)
	}))
	return root
}

func TestLongWithAnUnknownSDKOnlyHotReloadIsUnavailable(t *testing.T) {
	rig.OnlyLong(t)
	t.Setenv("DOTNET_ROOT", unknownSDK(t))
	d := open(t, unpack(t, "console.txtar", nil))
	d.launch(false)
	d.expectAnswer("1", "105")
	d.breakAt(calc, "// sum")
	d.replace(calc, "n + 100", "n + 200")
	if said := d.agent.Try("hot_reload", nil).String(); !strings.Contains(said, "unavailable with .NET SDK "+rig.SDK(t).Version) {
		t.Errorf("the answer is %s", said)
	}
	d.awaitStanding(hotreload.NeedsRestart)
	d.send("1")
	d.awaitStop()
	d.resume()
	d.expectAnswer("", "105")
	d.agent.Call("get_diagnostics", nil).Expect(t, "data.diagnostics", "[]")
}
