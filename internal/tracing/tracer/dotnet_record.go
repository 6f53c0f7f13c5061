package tracer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/recording"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

const recordingVariable = "FLIGHTDECK_RECORDING"

// A server's copies also have the probes that follow a request, since a program can run only one copy of an assembly.
var forRecording, forRecordingServer = weaving{"record", "recorded"}, weaving{"record-server", "recorded-server"}

// Recording says where and how a program is to record itself.
type Recording struct {
	// Assembly is the program's own, or that of its tests. By default it is the one that the launch starts.
	Assembly string
	// Root holds the source whose code is recorded. Folder gets the ring, of so many Megabytes, and the maps of the probes.
	Root, Folder string
	Megabytes    int
	// Progress is told of slow steps.
	Progress func(string)
}

// Record has a launch run copies of its assemblies with the flight recorder's probes. Its error says why the program
// cannot be recorded, and the launch is then as it was.
func Record(ctx context.Context, c launchjson.Config, r Recording) error {
	p := readDotNetProgram(cmp.Or(r.Assembly, hostProgram(c)))
	if err := p.checkHook(); err != nil {
		return err
	}
	if reason := p.whyNoCopies(); reason != "" {
		return errors.New(reason)
	}
	// The paths in the manifest start from the folder of the program that the host runs.
	if started := filepath.Dir(store.Resolve(hostProgram(c))); started != filepath.Dir(store.Resolve(p.Assembly)) {
		return fmt.Errorf("it is run by a host program in %s", started)
	}
	sdk, err := dotnet.Find()
	if err != nil {
		return err
	}
	tracer, err := compileDotNet(ctx, sdk, r.Progress)
	if err != nil {
		return err
	}
	if err := checkRuntime(ctx, c, sdk, tracer, &p, forRecording.verb); err != nil {
		return err
	}
	kind := forRecording
	if p.serves() {
		kind = forRecordingServer
	}
	manifest, copies, err := kind.weave(ctx, sdk, tracer, p.own, ownFolders(r.Root, r.Root))
	if err != nil {
		return err
	}
	for _, woven := range copies {
		text, err := os.ReadFile(filepath.Join(filepath.Dir(woven), mapFile))
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(filepath.Base(woven), ".dll") + recording.MapSuffix
		if err := os.WriteFile(filepath.Join(r.Folder, name), text, 0o600); err != nil {
			return err
		}
	}
	addHook(c, tracer)
	addCopies(c, manifest)
	c.SetEnv(recordingVariable, fmt.Sprint(r.Megabytes, " ", r.Folder))
	c["flightdeckRing"] = recording.RingPath(r.Folder)
	return nil
}

func isRecorded(c launchjson.Config) bool { return c.Env()[recordingVariable] != "" }
