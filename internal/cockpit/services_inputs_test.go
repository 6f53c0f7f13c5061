package cockpit_test

import (
	"testing"

	"flightdeck/internal/cockpit/services"
	"flightdeck/internal/testkit/packaged"
	"flightdeck/internal/testkit/rig"
)

// The .proto file lies outside the folder of every project.
func TestAServiceIsEditedWhenAnInputOfItsBuildChanges(t *testing.T) {
	rig.Slow(t)
	s := packaged.New(t)
	s.Replace(t, "src/App/Program.cs", "static void Print", "Thread.Sleep(Timeout.Infinite);\n\nstatic void Print")
	c := open(t, s.Dir)
	options := services.StartOptions{NoDebug: true}
	rig.Must(t, c.Services.Start(t.Context(), "App", options))
	if service, _ := c.Services.Get().Find("App"); service.Edited {
		t.Fatal("its own build marked it as edited")
	}
	packaged.Named(t, "rename an unused proto field").Apply(t, s)
	awaitServices(t, c, "App to be edited", func(l services.List) bool {
		service, _ := l.Find("App")
		return service.Edited
	})
}
