package agent_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"flightdeck/internal/proc"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/figure"
	"flightdeck/internal/testkit/rig"
)

// BenchmarkInitialize times `flightdeck mcp` from its start to a usable session, in turns with a build that has nothing to do.
func BenchmarkInitialize(b *testing.B) {
	const rounds = 5
	dir := rig.Demo(b)
	build := func() {
		rig.Must(b, proc.Run(b.Context(), rig.SDK(b).Command("build", dir+"/src/Shop.Core", "--disable-build-servers")))
	}
	build()
	var ours, builds []float64
	for range rounds {
		builds = append(builds, elapsed(build))
		cmd := exec.Command(os.Getenv("FLIGHTDECK_BIN"), "mcp", "--project", dir)
		var agent *agenttest.Client
		ours = append(ours, elapsed(func() { agent = agenttest.Connect(b, &mcp.CommandTransport{Command: cmd}) }))
		rig.Must(b, agent.Close())
	}
	figure.Print("start to `initialize`", "ms", figure.Median(ours), "no-op `dotnet build`", figure.Median(builds),
		figure.AtMost(0.1))
}
