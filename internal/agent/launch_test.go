package agent_test

import (
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestLaunchProfileTools(t *testing.T) {
	rig.Slow(t)
	client, c := agenttest.Open(t, rig.Demo(t))
	client.Call("list_launch_profiles", nil).Expect(t, "data.active", "Shop.Cli/complaint", "data.skipped", "[]",
		"data.problems", "[]",
		"data.profiles.2.project", "src/Shop.Api/Shop.Api.csproj", "data.profiles.2.application_urls", `["http://localhost:5180"]`)
	client.Call("set_launch_profile", agenttest.Args{"profile_name": "shop.api/HTTP"}).Expect(t, "data.active", "Shop.Api/http")
	client.Refused("profile_not_found", "set_launch_profile", agenttest.Args{"profile_name": "http"})
	client.Call("get_cockpit_state", nil).Expect(t, "data.launch_profile", "Shop.Api/http")

	rig.Write(t, c.Profiles.Get().File, "active_profile = 'gone'\n[profiles.lost]\nproject = "+
		"'No.csproj'\n[profiles.library]\nproject = 'src/Shop.Core/Shop.Core.csproj'\n")
	client.Refused("active_profile_missing", "debug_launch", nil)
	for code, requests := range map[string][]agenttest.Args{
		"profile_not_found": {{"profile_name": "Shop.Api/http"}},
		"profile_target_unresolved": {
			{"profile_name": "lost"}, {"profile_name": "library"}, {"profile_name": "absent", "target_path": "No.dll"},
		},
	} {
		for _, request := range requests {
			client.Refused(code, "debug_launch", request)
		}
	}
}
