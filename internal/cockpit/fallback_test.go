package cockpit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/testkit/daptest"
	"flightdeck/internal/testkit/rig"
)

func TestAnAdapterThatCannotStartSaysWhyAndOffersNetcoredbg(t *testing.T) {
	c, sample := openSample(t, false)
	request := run.Request{Program: &run.BuiltProgram{File: sample.Assembly, Args: []string{"values"}}}
	t.Setenv("PATH", filepath.Dir(daptest.StandIn(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("DOTNET_STARTUP_HOOKS", "/absent/Hook.dll")
	if _, err := c.Run.Launch(t.Context(), request); err == nil || !strings.Contains(err.Error(), "/absent/Hook.dll") {
		t.Fatalf("the launch gave %v", err)
	}
	offer, _ := alertWith(c, "our own debugger did not start")
	if len(offer.Choices) != 1 {
		t.Fatalf("the alerts are %+v", c.Alerts.Get())
	}
	t.Setenv("DOTNET_STARTUP_HOOKS", "")
	t.Setenv(daptest.LateOutputVariable, "last words")
	rig.Must(t, offer.Choices[0].Run())
	rig.Eventually(t, "the setting", func() bool { return c.Debug.Limits().Adapter == debug.AdapterNetcoredbg })

	_, err := c.Run.Launch(t.Context(), request)
	rig.Must(t, err)
	rig.Eventually(t, "the program's end", func() bool { return strings.Contains(c.Output.Text(host.CategoryRun), "exited") })
	if printed := c.Output.Text(host.CategoryStdout); !strings.Contains(printed, "last words") {
		t.Errorf("the output that came after the program's end is missing from %q", printed)
	}
}
