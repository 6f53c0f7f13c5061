package netcoredbgmcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"flightdeck/dap"
	"flightdeck/dap/inspect"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
)

// These keep one result to a few thousand tokens, and the largest that can be asked for to a context's worth.
const (
	variablesPerPage, mostVariables = 100, 1000
	listedLength, evaluatedLength   = 500, 4000
	mostSamples, deepestSummary     = 100, 5
)

func (s *Layer) addValueTools() {
	host.Declare(s.Tools, host.Command[variablesArguments]{
		Tool: "get_variables", Access: host.Reads, Run: inSession(s, s.getVariables),
		Description: "The variables of a scope, or the members or items of a value, 100 at a time. " +
			"One whose variablesReference is not 0 can be opened in turn. References hold until the program resumes.",
	})
	host.Declare(s.Tools, host.Command[evaluateArguments]{
		Tool: "evaluate_expression", Access: host.Changes, Run: inSession(s, s.evaluateExpression),
		Description: "Evaluates any C# expression in a frame of the paused program: LINQ, lambdas, private members, calls. " +
			"It runs in the program, so side effects are real. It is given up after 5 seconds.",
	})
	host.Declare(s.Tools, host.Command[evaluateArguments]{
		Tool: "quick_evaluate", Access: host.Changes, Idempotent: true, Run: inSession(s, s.quickEvaluate),
		Description: "Evaluates an expression in the running program: pauses it for a moment, and resumes it. " +
			"Best for static state. In a paused program it is evaluate_expression.",
	})
	host.Declare(s.Tools, host.Command[setVariableArguments]{
		Tool: "set_variable", Access: host.Changes, Run: inSession(s, s.setVariable),
		Description: "Gives a variable or member a new value in the paused program, to try a fix without rebuilding.",
	})
	host.Declare(s.Tools, host.Command[collectionArguments]{
		Tool: "analyze_collection", Access: host.Reads, Run: inSession(s, s.analyzeCollection),
		Description: "A collection in one call: its count, nulls, duplicates, first and last items, " +
			"and for numbers the minimum, maximum, sum and average.",
	})
	host.Declare(s.Tools, host.Command[summaryArguments]{
		Tool: "summarize_object", Access: host.Reads, Run: inSession(s, s.summarizeObject),
		Description: "An object and the objects in it, as a flat list of paths and values. A reference back to an " +
			"enclosing object shows as <circular ref>.",
	})
}

type referenceArguments struct {
	debug.Address
	VariablesReference int `json:"variables_reference" jsonschema:"from get_scopes, get_variables or evaluate_expression at this stop"`
}

type variablesArguments struct {
	referenceArguments
	Filter string `json:"filter,omitempty" jsonschema:"indexed for items only, or named for members only"`
	Start  *int   `json:"start,omitempty" jsonschema:"the first to give, from 0"`
	Count  *int   `json:"count,omitempty" jsonschema:"100 by default, and at most 1000"`
}

type evaluateArguments struct {
	frameArguments
	Expression string `json:"expression"`
}

type setVariableArguments struct {
	referenceArguments
	Name  string `json:"name" jsonschema:"as get_variables lists it under variables_reference"`
	Value string `json:"value" jsonschema:"a C# expression; a string needs its quotes"`
}

type collectionArguments struct {
	referenceArguments
	SampleSize *int `json:"sample_size,omitempty" jsonschema:"how many items to show from each end; 5 by default"`
}

type summaryArguments struct {
	referenceArguments
	MaxDepth      *int `json:"max_depth,omitempty" jsonschema:"levels to open below the object's own members; 2 by default, and at most 5"`
	MaxProperties *int `json:"max_properties,omitempty" jsonschema:"50 by default"`
}

func variableData(v dap.Variable) object {
	data := object{"name": v.Name, "value": debug.Shorten(v.Value, listedLength), "type": v.Type, "variablesReference": v.Reference}
	if v.Indexed > 0 {
		data["indexedVariables"] = v.Indexed
	}
	if data["value"] != v.Value {
		data["truncated"] = true
	}
	return data
}

func (s *Layer) getVariables(ctx context.Context, call debugCall, in variablesArguments) (host.Result, error) {
	client, _, stateErr := call.Paused()
	start, startErr := host.Bounded("start", in.Start, 0, 0, 1<<30)
	count, countErr := host.Bounded("count", in.Count, variablesPerPage, 0, mostVariables)
	if err := cmp.Or(stateErr, startErr, countErr); err != nil {
		return host.Result{}, err
	} else if !slices.Contains([]string{"", dap.Items, dap.Members}, in.Filter) {
		return host.Result{}, host.Fail(host.CodeInvalidArgument, "filter is %q: give indexed or named, or leave it out", in.Filter)
	}
	count = cmp.Or(count, mostVariables)
	variables, err := client.Variables(ctx, in.VariablesReference, dap.Page{Filter: in.Filter, Start: start, Count: count + 1})
	answer := host.Result{
		Data: mapped(variables[:min(count, len(variables))], variableData), Fields: object{"truncated": len(variables) > count},
	}
	if len(variables) > count {
		answer.Fields["next_start"], answer.Message = start+
			count, fmt.Sprintf("This is one page of %d: for more, call again with start=%d.", count, start+count)
		if parent, _ := client.Parent(in.VariablesReference); parent.Indexed+parent.Named > 0 {
			total := cmp.Or(parent.Indexed, parent.Named)
			answer.Fields["total"], answer.Message = total, fmt.Sprintf("%s There are %d in all.", answer.Message, total)
		}
	} else if slices.ContainsFunc(variables, func(v dap.Variable) bool { return len(v.Value) > listedLength }) {
		answer.Message = "Long values are cut: evaluate_expression gives more of one."
	}
	return answer, err
}

func evaluated(value dap.Variable, err error) (host.Result, error) {
	result := debug.Shorten(value.Value, evaluatedLength)
	data := object{"result": result, "type": value.Type, "variablesReference": value.Reference}
	if result == value.Value {
		return host.Result{Data: data}, err
	}
	data["truncated"] = true
	return host.Result{
		Message: fmt.Sprintf("The value is cut at %d characters: evaluate a part of it, as with Substring, for the rest.", evaluatedLength), Data: data,
	}, err
}

func (s *Layer) evaluateExpression(ctx context.Context, call debugCall, in evaluateArguments) (host.Result, error) {
	return evaluated(call.Evaluate(ctx, in.FrameID, in.Expression, dap.ForConsole))
}

func (s *Layer) quickEvaluate(ctx context.Context, call debugCall, in evaluateArguments) (host.Result, error) {
	return evaluated(call.Peek(ctx, in.FrameID, in.Expression))
}

func (s *Layer) setVariable(ctx context.Context, call debugCall, in setVariableArguments) (host.Result, error) {
	value, err := call.SetVariable(ctx, in.VariablesReference, in.Name, in.Value)
	return host.Result{Data: variableData(value)}, err
}

func (s *Layer) analyzeCollection(ctx context.Context, call debugCall, in collectionArguments) (host.Result, error) {
	client, _, stateErr := call.Paused()
	samples, err := host.Bounded("sample_size", in.SampleSize, 5, 1, mostSamples)
	if err := cmp.Or(err, stateErr); err != nil {
		return host.Result{}, err
	}
	c, err := inspect.Analyse(ctx, client, in.VariablesReference, samples)
	data := object{
		"count": c.Count, "element_type": "unknown", "null_count": c.Nulls, "duplicate_count": c.Duplicates,
		"first_items": mapped(c.First, variableData), "last_items": mapped(c.Last, variableData),
		"analyzed": c.Analysed, "truncated": c.Analysed < c.Count,
	}
	if len(c.First) > 0 && c.First[0].Type != "" {
		data["element_type"] = c.First[0].Type
	}
	if c.Numbers > 0 {
		data["min"], data["max"], data["sum"], data["average"] = c.Min, c.Max, c.Sum, c.Sum/float64(c.Numbers)
	}
	if c.GoesOn {
		message := fmt.Sprintf("The sequence goes on after %d items, so its count is unknown. The figures cover its first %d.", c.Count, c.Analysed)
		return host.Result{Data: data, Message: message}, err
	}
	if c.Analysed < c.Count {
		return host.Result{
			Data: data, Message: fmt.Sprintf("The figures cover only the first %d of %d items: evaluate Sum, "+
				"Min or Count for the whole.", c.Analysed, c.Count),
		}, err
	}
	return host.Result{Data: data}, err
}

func (s *Layer) summarizeObject(ctx context.Context, call debugCall, in summaryArguments) (host.Result, error) {
	client, _, stateErr := call.Paused()
	depth, depthErr := host.Bounded("max_depth", in.MaxDepth, 2, 0, deepestSummary)
	limit, limitErr := host.Bounded("max_properties", in.MaxProperties, 50, 1, mostVariables)
	if err := cmp.Or(errors.Join(depthErr, limitErr), stateErr); err != nil {
		return host.Result{}, err
	}
	properties, cut, err := inspect.Summarize(ctx, client, in.VariablesReference, depth, limit)
	answer := host.Result{Data: object{"total_properties": len(properties), "truncated": cut, "depth_reached": depth,
		"properties": mapped(properties, func(p inspect.Property) object {
			if p.Circular {
				p.Value = "<circular ref>"
			}
			return object{"path": p.Path, "value": debug.Shorten(p.Value, listedLength), "type": p.Type}
		})}}
	if cut {
		answer.Message = fmt.Sprintf("The summary is cut at %d properties, the deepest first: raise max_properties, "+
			"or summarize a member.", limit)
	}
	return answer, err
}
