package mtp

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"flightdeck/internal/dotnet/testrun"
)

// node is a test, or a group of tests, in one of its states.
type node struct {
	UID         string              `json:"uid"`
	DisplayName string              `json:"display-name"`
	Kind        string              `json:"node-type"`
	State       string              `json:"execution-state"`
	File        string              `json:"location.file"`
	Line        int                 `json:"location.line-start"`
	Namespace   string              `json:"location.namespace"`
	Type        string              `json:"location.type"`
	Method      string              `json:"location.method"`
	BridgedName string              `json:"vstest.TestCase.FullyQualifiedName"`
	Traits      []map[string]string `json:"traits"`

	Milliseconds   float64 `json:"time.duration-ms"`
	Message        string  `json:"error.message"`
	Stack          string  `json:"error.stacktrace"`
	Expected       string  `json:"assert.expected"`
	Actual         string  `json:"assert.actual"`
	StandardOutput string  `json:"standardOutput"`
	StandardError  string  `json:"standardError"`
	// Superseded marks an attempt that a retry follows.
	Superseded bool `json:"retry.is-superseded"`
}

// outcomes has both spellings of "cancelled": the platform's code has one, and its documentation the other.
var outcomes = map[string]testrun.Outcome{
	"passed": testrun.Passed, "skipped": testrun.Skipped, "failed": testrun.Failed, "error": testrun.Failed,
	"timed-out": testrun.Failed, "canceled": testrun.Failed, "cancelled": testrun.Failed,
}

// report passes on one batch of updates, and says whether it is the one that ends them.
func report(parameters json.RawMessage, listener testrun.Listener) (last bool, err error) {
	var update struct{ Changes []struct{ Node node } }
	if err := json.Unmarshal(parameters, &update); err != nil {
		return false, err
	}
	for _, change := range update.Changes {
		switch n := change.Node; {
		case n.Kind == "group" || n.Superseded:
		case n.State == "discovered":
			listener.Found(n.asCase())
		case n.State == "in-progress":
			listener.Started(n.asCase())
		case outcomes[n.State] != 0:
			listener.Ended(n.asResult())
		}
	}
	return update.Changes == nil, nil
}

func (n node) asCase() testrun.Case {
	c := testrun.Case{ID: n.UID, DisplayName: n.DisplayName, File: n.File, Line: max(n.Line, 0)}
	c.Raw, _ = json.Marshal(map[string]string{"uid": n.UID, "display-name": n.DisplayName})
	class, method := testrun.SplitName(n.BridgedName)
	if n.Namespace != "" && n.Type != "" && !strings.HasPrefix(n.Type, n.Namespace+".") { // as version 1 may give it
		n.Type = n.Namespace + "." + n.Type
	}
	c.SetNames(cmp.Or(n.Type, class), cmp.Or(n.Method, method))
	for _, trait := range n.Traits {
		for name, value := range trait {
			c.Traits = append(c.Traits, testrun.Trait(name, value))
		}
	}
	return c
}

func (n node) asResult() testrun.Result {
	result := testrun.Result{
		Case: n.asCase(), DisplayName: n.DisplayName, Outcome: outcomes[n.State], Message: n.Message, Stack: n.Stack,
		Duration: time.Duration(n.Milliseconds * float64(time.Millisecond)), Output: n.StandardOutput + n.StandardError,
	}
	if result.Outcome == testrun.Failed && result.Message == "" {
		result.Message = "The test has ended as " + n.State + "."
	}
	if n.Expected != "" || n.Actual != "" {
		result.Comparison = &testrun.Comparison{Expected: n.Expected, Actual: n.Actual}
	}
	return result
}
