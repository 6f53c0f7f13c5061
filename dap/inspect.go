package dap

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	protocol "github.com/google/go-dap"
)

// Variable is a value, or a scope that holds values.
type Variable struct {
	Name, Value, Type string
	// Expression evaluates to the variable in Frame. It is empty if the adapter knows no such expression.
	Expression string
	Frame      int
	// Reference is 0 unless the variable has children.
	Reference int
	// Indexed and Named count the variable's items and members, if the adapter knows their number.
	Indexed, Named int
	// Address tells one object from another, if the adapter reports it.
	Address string
	// Virtual marks a view that is not part of the data, or that is costly to open.
	Virtual bool
}

// The contexts of an evaluation.
const (
	ForWatch     = "watch"
	ForConsole   = "repl"
	ForHover     = "hover"
	ForClipboard = "clipboard"
)

// Threads lists the program's threads.
func (s *Session) Threads(ctx context.Context) ([]Thread, error) {
	var body protocol.ThreadsResponseBody
	if err := s.Call(ctx, "threads", struct{}{}, &body); err != nil {
		return nil, err
	}
	if !slices.Equal(body.Threads, s.State().Threads) {
		s.update(func(state *State) { state.Threads = body.Threads })
	}
	return body.Threads, nil
}

// Stack returns up to levels frames of a thread, with the innermost first. 0 levels means all frames.
func (s *Session) Stack(ctx context.Context, thread, levels int) ([]Frame, error) {
	stop, err := s.stopped()
	if err != nil {
		return nil, err
	}
	if known := len(stop.Frames); thread == stop.Thread && known > 0 {
		if levels > 0 && levels <= known {
			return stop.Frames[:levels:levels], nil
		} else if known < FramesAtStop {
			return stop.Frames, nil
		}
	}
	remote, err := s.stackTrace(ctx, thread, levels)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !stop.Is(s.state.Stop) {
		return nil, errResumed
	}
	return s.frames(remote), nil
}

func (s *Session) stackTrace(ctx context.Context, thread, levels int) ([]protocol.StackFrame, error) {
	stack, _, err := s.filteredStack(ctx, thread, levels)
	return stack, err
}

func (s *Session) filteredStack(ctx context.Context, thread, levels int) (stack []protocol.StackFrame, hidden int, err error) {
	var body protocol.StackTraceResponseBody
	err = s.Call(ctx, "stackTrace", protocol.StackTraceArguments{ThreadId: thread, Levels: levels}, &body)
	stack, hidden = s.filterFrames(body.StackFrames)
	if levels > 0 && len(body.StackFrames) == levels && len(stack) < levels {
		// The frames must be fetched again, or the caller would take a short stack for the whole one. Their number is
		// only doubled, because fetching every frame would take minutes after a stack overflow.
		stack, hidden, err = s.filteredStack(ctx, thread, 2*levels)
	}
	if levels > 0 && len(stack) > levels {
		stack = stack[:levels]
	}
	for _, frame := range stack {
		s.localise(ctx, frame.Source)
	}
	return stack, hidden, err
}

// Scopes lists a frame's scopes, locals first.
func (s *Session) Scopes(ctx context.Context, frame int) ([]Variable, error) {
	stop, remote, err := s.remoteFrame(frame)
	if err != nil {
		return nil, err
	}
	var body protocol.ScopesResponseBody
	if err := s.Call(ctx, "scopes", protocol.ScopesArguments{FrameId: remote}, &body); err != nil {
		return nil, err
	}
	var scopes []protocol.Variable
	for _, scope := range body.Scopes {
		at := len(scopes)
		if scope.PresentationHint == "locals" || strings.EqualFold(scope.Name, "locals") {
			at = 0
		}
		scopes = slices.Insert(scopes, at, protocol.Variable{
			Name: scope.Name, VariablesReference: scope.VariablesReference,
			NamedVariables: scope.NamedVariables, IndexedVariables: scope.IndexedVariables,
			PresentationHint: &protocol.VariablePresentationHint{Lazy: scope.Expensive},
		})
	}
	variables, err := s.variables(stop, frame, scopes...)
	for _, scope := range variables {
		s.amend(scope.Reference, func(c *container) { c.isScope = true })
	}
	return variables, err
}

// Locals lists the variables of a frame's first scope.
func (s *Session) Locals(ctx context.Context, frame int) ([]Variable, error) {
	scopes, err := s.Scopes(ctx, frame)
	if err != nil || len(scopes) == 0 || scopes[0].Reference == 0 {
		return nil, err
	}
	return s.Variables(ctx, scopes[0].Reference, Page{})
}

// Evaluate returns the value of an expression in a frame. The purpose is ForWatch, ForConsole, ForHover or
// ForClipboard.
func (s *Session) Evaluate(ctx context.Context, frame int, expression, purpose string) (Variable, error) {
	stop, remote, err := s.remoteFrame(frame)
	if err != nil {
		return Variable{}, err
	}
	value, err := s.evaluate(ctx, remote, expression, purpose)
	if err != nil {
		return Variable{}, err
	}
	return first(s.variables(stop, frame, value))
}

func (s *Session) evaluate(ctx context.Context, remoteFrame int, expression, purpose string) (protocol.Variable, error) {
	if can := s.Capabilities(); purpose == ForHover && !can.SupportsEvaluateForHovers ||
		purpose == ForClipboard && !can.SupportsClipboardContext {
		purpose = ForWatch
	}
	var body protocol.EvaluateResponseBody
	// go-dap's arguments would leave out frame 0, which is a real frame in netcoredbg.
	err := s.callForValues(ctx, "evaluate",
		map[string]any{"expression": expression, "frameId": remoteFrame, "context": purpose}, &body)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == CodeRefused {
		err = &Error{codeEvaluation, refusal.Message}
	}
	return protocol.Variable{
		Name: expression, EvaluateName: expression, Value: body.Result, Type: body.Type,
		VariablesReference: body.VariablesReference, MemoryReference: body.MemoryReference,
		NamedVariables: body.NamedVariables, IndexedVariables: body.IndexedVariables,
	}, err
}

// SetVariable assigns the value of an expression to the child with that name.
func (s *Session) SetVariable(ctx context.Context, reference int, name, value string) (Variable, error) {
	stop, parent, err := s.container(reference)
	if err != nil {
		return Variable{}, err
	}
	if !s.Capabilities().SupportsSetVariable {
		return Variable{}, unsupported("set a variable")
	}
	var body protocol.Variable
	arguments := protocol.SetVariableArguments{VariablesReference: parent.remote, Name: name, Value: value}
	if err := s.Call(ctx, "setVariable", arguments, &body); err != nil {
		return Variable{}, err
	}
	body.Name = name
	return first(s.variables(stop, parent.Frame, body))
}

func first(variables []Variable, err error) (Variable, error) {
	if err != nil {
		return Variable{}, err
	}
	return variables[0], nil
}

// Completions suggests ways to continue text. The caret is at the end of text.
func (s *Session) Completions(ctx context.Context, frame int, text string) ([]Completion, error) {
	_, remote, err := s.remoteFrame(frame)
	if err != nil || !s.Capabilities().SupportsCompletionsRequest {
		return nil, err
	}
	var body protocol.CompletionsResponseBody
	err = s.Call(ctx, "completions", map[string]any{"frameId": remote, "text": text,
		"column": len(utf16.Encode([]rune(text))) + 1}, &body)
	return body.Targets, err
}
