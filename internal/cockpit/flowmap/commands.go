package flowmap

import (
	"context"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/manager/roslyn"
)

func (f *Flow) declareCommands() {
	host.DeclareImmediate(f.host.Commands, "flow.reset", "Map: Close the Opened Callees", f.Reset)
	host.Declare(f.host.Commands, host.Command[semanticMapArguments]{
		Tool: "get_semantic_map", Access: host.Reads, Run: f.getSemanticMap,
		Description: "The flow map of the method at a line: its meaningful calls, branches, loops, " +
			"awaits and throws in execution order, and its callers. Without arguments, the map that the person sees. " +
			"Profile DeepScan opens callees and adds the causes of errors.",
	})
}

type semanticMapArguments struct {
	File    string `json:"file,omitempty" jsonschema:"relative to the workspace, or absolute; by default the cursor's"`
	Line    int    `json:"line,omitempty" jsonschema:"any line of the member, from 1"`
	Column  int    `json:"column,omitempty" jsonschema:"from 1; needed only where several members share the line"`
	Profile string `json:"profile,omitempty" jsonschema:"a Roslyn profile for this call alone; by default the PFD's"`
}

func (f *Flow) getSemanticMap(ctx context.Context, call host.Call, in semanticMapArguments) (host.Result, error) {
	if in == (semanticMapArguments{}) {
		if state := f.analysis.Status.Get().State; state == roslyn.Ready || state == roslyn.Degraded {
			_, _ = f.analysis.CatchUp(ctx) // the view says what is wrong with the analysis
			f.record(flowRecompiled, func() {})
		}
		view := f.Shown(ctx)
		answer := language.MapResult(view.Map, "The PFD shows no map yet: call open_file, or name a file and a line.")
		if view.Problem != "" {
			answer.Message += " " + view.Problem
		}
		return answer, nil
	}
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	m, err := f.At(ctx, file, in.Line, in.Column, in.Profile)
	return language.MapResult(m, "That line is in no method, property or handler."), err
}
