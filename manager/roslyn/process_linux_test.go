package roslyn_test

import (
	"fmt"
	"regexp"
	"testing"

	"flightdeck/internal/testkit/rig"
	"flightdeck/manager/roslyn"
)

// The SDK has several copies of the compiler, and all but this one run unoptimised at first.
func TestTheServerRunsThePrecompiledCompiler(t *testing.T) {
	solution(t).await(roslyn.Ready)
	mapped := rig.Read(t, fmt.Sprintf("/proc/%d/maps", newServer(t, nil).Pid()))
	found := regexp.MustCompile(`([^/]+)/Microsoft\.CodeAnalysis\.CSharp\.dll`).FindStringSubmatch(mapped)
	if found == nil || found[1] != "bincore" {
		t.Fatalf("the compiler that is loaded is %q", found)
	}
}
