package tests_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
)

func TestEachTargetFrameworkHasItsOwnResults(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	// These three need no pack. The second is an ordinary program here, and the third runs only on Windows.
	plain := fmt.Sprintf("net%d.0", rig.SDK(t).Major())
	frameworks := []string{plain, plain + "-browser", plain + "-windows"}
	project := regexp.MustCompile(`<TargetFramework>.*</TargetFramework>`).ReplaceAllString(testframework.Project(t, testframework.VSTest),
		"<TargetFrameworks>"+strings.Join(frameworks, ";")+"</TargetFrameworks>")
	agent, c := agenttest.Open(t, rig.Dir(t, map[string]string{"nuget.config": rig.NoFeeds, "Suite.csproj": project, "Suite.cs": `using Xunit;
public class Suite
{
#if BROWSER
    [Fact] public void Both() => Assert.True(false);
    [Fact] public void Only() { }
#else
    [Fact] public void Both() { }
#endif
}`}))
	agent.Call("run_tests", nil).Expect(t, "data.passed", "2", "data.failed", "1")
	listed, err := c.Tests.List(t.Context())
	rig.Must(t, err)
	var got []string
	for _, test := range listed {
		got = append(got, fmt.Sprint(test.Framework, " ", test.Name, " ", test.State))
	}
	slices.Sort(got)
	want := []string{
		plain + " Suite.Both passed", plain + "-browser Suite.Both failed", plain + "-browser Suite.Only passed",
		plain + "-windows Suite.Both not_run",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
