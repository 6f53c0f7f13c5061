package tests

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/testrun/mtp"
	"flightdeck/internal/dotnet/testrun/vstest"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/testframework"
	"flightdeck/manager/roslyn"
)

// recordedListing is what Roslyn lists of the recorded tests' source, with each method reaching to the next blank line.
func recordedListing(t *testing.T, recording string) (classes []roslyn.TestClass) {
	name := map[string]string{"mst": "MSTest.cs", "nun": "NUnit.cs", "tun": "TUnit.cs", "xun": "XUnit.cs"}[recording[:3]]
	source := rig.Read(t, filepath.Join(testframework.RecordingsDir(), "sources", "Tests", name))
	for class, methods := range map[string]string{
		"TillTests":        "Passes Fails Throws Skipped OnlyWhenAsked Undecided Named Rows ObjectRows Crashes Hangs",
		"TillTests+Nested": "Inside", "Derived": "Inherited", "BrokenSetUp": "NeverRuns",
	} {
		listed := roslyn.TestClass{Type: "Shop.Tests." + class}
		for method := range strings.FieldsSeq(methods) {
			at := regexp.MustCompile(`(?s)(?:void|Task) ` + method + `\((.)(.*?)(\n\n|$)`).FindStringSubmatchIndex(source)
			if at == nil {
				continue
			}
			line := 1 + strings.Count(source[:at[0]], "\n")
			listed.Methods = append(listed.Methods, roslyn.TestMethod{
				Name: method, HasParameters: source[at[2]] != ')',
				DisplayName: map[string]string{"Named": "A name. With (odd) marks, é"}[method],
				Place: roslyn.TestPlace{
					File: "$WORKSPACE/Tests/" + name, Line: line, FirstLine: line - 1, EndLine: 1 + strings.Count(source[:at[5]], "\n"),
				},
			})
		}
		classes = append(classes, listed)
	}
	return classes
}

// replay gives a suite a recorded discovery or run, as a host would.
func replay(t *testing.T, s *suite, recording testframework.Recording, step string) {
	feature := &Tests{host: &host.Host{Root: "$WORKSPACE"}, Log: host.NewOutput(), changed: host.NewWakeup()}
	e := &execution{Tests: feature, number: 1, reported: time.Now().Add(rig.Patience)}
	a := (&part{execution: e, suite: s, basis: &basis{}}).newAttempt(nil)
	messages := recording.Step(t, step).Received
	if strings.Contains(recording.Name, "mtp") {
		rig.Must(t, mtp.Run(t.Context(), &testframework.Wire{Reader: bytes.NewReader(testframework.PlatformFrames(messages...))}, nil, a))
	} else {
		client, err := vstest.Open(t.Context(), &testframework.Wire{Reader: bytes.NewReader(testframework.VSTestFrames(messages...))})
		rig.Must(t, err)
		if step == "discover" {
			err = client.Discover(t.Context(), vstest.Request{}, a)
		} else {
			err = client.Run(t.Context(), vstest.Request{}, nil, a)
		}
		rig.Must(t, err)
	}
	s.endSighting(a.sighting, fileStamp{})
}

// Every framework must come to the same verdict for each method, whether or not a discovery has come first.
func TestRealFrameworksCasesAreJoinedToTheirMethods(t *testing.T) {
	for _, recording := range testframework.Recordings(t, "*") {
		for _, steps := range [][]string{{"run all"}, {"discover", "run all"}, {"run all", "discover"}} {
			t.Run(recording.Name+"/"+strings.Join(steps, ","), func(t *testing.T) {
				s := newSuite(workspace.Project{}, "", "P")
				s.setListing("1", recordedListing(t, recording.Name))
				for _, step := range steps {
					replay(t, s, recording, step)
				}
				checkVerdicts(t, s, recording.Name)
			})
		}
	}
}

func checkVerdicts(t *testing.T, s *suite, recording string) {
	want := map[string]string{
		"Passes": "passed", "Fails": "failed", "Throws": "failed", "Skipped": "skipped", "Named": "passed", "Rows": "failed passed",
		"ObjectRows": "failed", "Crashes": "passed", "Hangs": "passed", "Inside": "passed", "Inherited": "passed", "NeverRuns": "failed",
	}
	switch recording[:3] {
	case "nun":
		want["Undecided"], want["OnlyWhenAsked"], want["Inherited"] = "skipped", "skipped", "passed passed"
	case "mst":
		want["Undecided"] = "skipped"
	case "tun":
		want["OnlyWhenAsked"] = "not_run"
	}
	if recording == "mstest-mtp2" || recording == "tunit-mtp2" {
		want["ObjectRows"] = "failed passed"
	}
	got, ids := map[string]string{}, map[string]bool{}
	for _, state := range []State{Failed, NotRun, Passed, Skipped} {
		for _, test := range s.tests() {
			if test.State == state {
				got[test.Method], ids[test.ID] = strings.TrimSpace(fmt.Sprint(got[test.Method], " ", state)), true
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || len(ids) != len(s.tests()) {
		t.Errorf("%d IDs for %d tests; states (-want +got):\n%s", len(ids), len(s.tests()), diff)
	}
	for _, test := range s.tests() {
		hasRows := strings.Contains(want[test.Method], " ")
		if test.File == "" || !strings.HasPrefix(test.Name, "Shop.Tests.") || hasRows && test.Row() == "" ||
			!hasRows && test.Method != "ObjectRows" && test.Row() != "" {
			t.Errorf("%s is in %q", test.Name, test.File)
		}
		values := test.Comparison
		if test.Method == "Fails" && (values == nil || strings.Trim(values.Expected, `"`) != "Total: 4 €" ||
			strings.Trim(values.Actual, `"`) != "Total: 3 €" || test.FailureLine != test.Line+2) {
			t.Errorf("the failure is read as %+v, at line %d", values, test.FailureLine)
		}
	}
}
