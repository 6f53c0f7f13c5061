package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	protocol "github.com/google/go-dap"

	"flightdeck/dap"
	"flightdeck/internal/recording"
)

// maxItems is how many items an editor that does not page gets.
const maxItems = 1000

var errStale = errors.New("that frame or variable belongs to another moment")

// view answers the requests that read, for one moment. Frame ids and variable references count from 1.
type view struct {
	r          *recording.Recording
	m          recording.Moment
	frames     []recording.Frame
	containers []container
}

// container is a variable that has children, or with no variable the locals of its frame.
type container struct {
	frame    recording.Frame
	variable *recording.Variable
}

func (v *view) answer(request *dap.Request) (any, error) {
	var in struct {
		ThreadID, StartFrame, Levels, FrameID, VariablesReference, Start, Count int
		Filter, Expression, Context                                             string
	}
	if err := json.Unmarshal(request.Arguments, &in); err != nil && request.Command != "threads" {
		return nil, err
	}
	switch request.Command {
	case "threads":
		return v.threads(), nil
	case "stackTrace":
		return v.stack(in.ThreadID, max(in.StartFrame, 0), max(in.Levels, 0)), nil
	case "exceptionInfo":
		return v.exception()
	case "variables":
		if in.VariablesReference < 1 || in.VariablesReference > len(v.containers) {
			return nil, errStale
		}
		return v.children(v.containers[in.VariablesReference-1], in.Filter, max(in.Start, 0), in.Count), nil
	}
	frame := v.r.Top(v.m)
	if in.FrameID < 0 || in.FrameID > len(v.frames) {
		return nil, errStale
	} else if in.FrameID > 0 {
		frame = v.frames[in.FrameID-1]
	}
	if request.Command == "scopes" {
		locals := protocol.Scope{Name: "Locals", PresentationHint: "locals"}
		if frame.File != "" {
			v.containers = append(v.containers, container{frame: frame})
			locals.VariablesReference = len(v.containers)
		}
		return protocol.ScopesResponseBody{Scopes: []protocol.Scope{locals}}, nil
	}
	return v.evaluate(frame, in.Expression)
}

func (v *view) threads() (body protocol.ThreadsResponseBody) {
	for _, thread := range v.r.Threads() {
		if len(v.r.Stack(v.m, thread, 1)) > 0 {
			body.Threads = append(body.Threads, protocol.Thread{Id: thread, Name: fmt.Sprint("Thread ", thread)})
		}
	}
	return body
}

func (v *view) stack(thread, start, levels int) protocol.StackTraceResponseBody {
	rows, awaits := []protocol.StackFrame{}, false
	if levels > 0 {
		levels += start
	}
	for _, frame := range v.r.Stack(v.m, thread, levels) {
		if frame.Awaits && !awaits {
			v.frames, awaits = append(v.frames, recording.Frame{}), true
			rows = append(rows, protocol.StackFrame{Id: len(v.frames), Name: "[Async Call Stack]", PresentationHint: "label"})
		}
		v.frames = append(v.frames, frame)
		rows = append(rows, protocol.StackFrame{
			Id: len(v.frames), Name: frame.Function, Source: &protocol.Source{Name: filepath.Base(frame.File), Path: frame.File},
			Line: frame.Line, Column: frame.Column, EndLine: frame.EndLine, EndColumn: frame.EndColumn,
		})
	}
	if levels > 0 {
		rows = rows[:min(levels, len(rows))]
	}
	return protocol.StackTraceResponseBody{StackFrames: rows[min(start, len(rows)):]}
}

func (v *view) exception() (any, error) {
	thrown, throws := v.r.Exception(v.m)
	if !throws {
		return nil, errors.New("no exception was thrown at this moment")
	}
	name := thrown.TypeName()
	message := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(v.r.Top(v.m).Text(thrown), "{"+name), ": "), "}")
	return protocol.ExceptionInfoResponseBody{
		ExceptionId: name, Description: message, BreakMode: "always",
		Details: &protocol.ExceptionDetails{Message: message, TypeName: name[strings.LastIndexByte(name, '.')+1:], FullTypeName: name, EvaluateName: "$exception"},
	}, nil
}

func (v *view) children(of container, filter string, start, count int) protocol.VariablesResponseBody {
	var variables []recording.Variable
	if count <= 0 {
		count = maxItems
	}
	if of.variable == nil {
		variables = of.frame.Variables()
	} else if filter != dap.Members {
		variables = of.frame.Items(*of.variable, start, count)
	}
	if of.variable != nil && filter != dap.Items {
		variables = append(variables, of.frame.Members(*of.variable)...)
	}
	rows := []protocol.Variable{}
	for _, variable := range variables {
		rows = append(rows, v.row(of.frame, variable))
	}
	return protocol.VariablesResponseBody{Variables: rows}
}

func (v *view) row(frame recording.Frame, variable recording.Variable) protocol.Variable {
	row := protocol.Variable{
		Name: variable.Name, Value: frame.Text(variable.Value), Type: variable.Value.TypeName(), EvaluateName: variable.Expression,
	}
	if items, hasMembers := frame.Size(variable.Value); items > 0 || hasMembers {
		v.containers = append(v.containers, container{frame, &variable})
		row.VariablesReference, row.IndexedVariables = len(v.containers), items
	}
	return row
}

func (v *view) evaluate(frame recording.Frame, expression string) (any, error) {
	if frame.File == "" {
		return nil, errors.New("this row of the stack is no call")
	}
	expression, noQuotes := strings.CutSuffix(expression, ",nq")
	value, err := frame.Evaluate(expression)
	if err != nil {
		return nil, err
	}
	row := v.row(frame, recording.Variable{Expression: expression, Value: value})
	if noQuotes {
		row.Value = cmp.Or(dap.Unquote(row.Value), row.Value)
	}
	return protocol.EvaluateResponseBody{
		Result: row.Value, Type: row.Type, VariablesReference: row.VariablesReference, IndexedVariables: row.IndexedVariables,
	}, nil
}
