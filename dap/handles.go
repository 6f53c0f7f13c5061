package dap

import (
	"path/filepath"
	"sync/atomic"

	protocol "github.com/google/go-dap"
)

// lastHandle is shared by all sessions, so that an old reference is also refused after a restart.
var lastHandle atomic.Int64

// handles holds the frames and variables that the adapter has reported since the program stopped.
type handles struct {
	frames    map[int]int // from our id to the adapter's
	frameIDs  map[int]int // from the adapter's id to ours, so that a frame keeps its id for the whole stop
	variables map[int]container
}

// container is a variable or a scope that has children.
type container struct {
	remote int
	Variable
	isScope bool
	// members is set for a collection whose size was learned by opening it. It is the children after the items.
	members []protocol.Variable
}

// amend changes what is known about a container, unless the program has left the stop that the container belongs to.
func (s *Session) amend(reference int, change func(*container)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c, ok := s.handles.variables[reference]; ok {
		change(&c)
		s.handles.variables[reference] = c
	}
}

// frames assigns our ids to the adapter's frames. The caller holds s.mu.
func (s *Session) frames(remote []protocol.StackFrame) []Frame {
	h := &s.handles
	if h.frames == nil {
		h.frames, h.frameIDs = map[int]int{}, map[int]int{}
	}
	frames := make([]Frame, len(remote))
	for i, f := range remote {
		id, known := h.frameIDs[f.Id]
		if !known {
			id = int(lastHandle.Add(1))
			h.frames[id], h.frameIDs[f.Id] = f.Id, id
		}
		frames[i] = Frame{id, f.Name, fileOf(f), f.Line, f.Column, f.EndLine, f.EndColumn, f.PresentationHint == "label"}
	}
	return frames
}

func fileOf(frame protocol.StackFrame) string {
	if frame.Source == nil || frame.Source.Path == "" || frame.Line < 1 {
		return ""
	} else if frame.Source.SourceReference > 0 && !filepath.IsAbs(frame.Source.Path) { // such as <node_internals>/net
		return ""
	}
	return filepath.Clean(frame.Source.Path)
}

// variables assigns our references to the adapter's variables. It fails if the program has left the stop at which the
// variables were requested.
func (s *Session) variables(stop *Stop, frame int, remote ...protocol.Variable) ([]Variable, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !stop.Is(s.state.Stop) {
		return nil, errResumed
	}
	if s.handles.variables == nil {
		s.handles.variables = map[int]container{}
	}
	variables := make([]Variable, len(remote))
	for i, v := range remote {
		variables[i] = Variable{
			Name: v.Name, Value: v.Value, Type: v.Type, Expression: v.EvaluateName, Address: v.MemoryReference,
			Indexed: v.IndexedVariables, Named: v.NamedVariables, Frame: frame,
			Virtual: v.PresentationHint != nil && (v.PresentationHint.Kind == "virtual" || v.PresentationHint.Lazy),
		}
		if v.VariablesReference > 0 {
			variables[i].Reference = int(lastHandle.Add(1))
			s.handles.variables[variables[i].Reference] = container{remote: v.VariablesReference, Variable: variables[i]}
		}
	}
	return variables, nil
}

var errResumed = failf(CodeStale, "the program moved on before the answer came: ask again at its next stop")

func (s *Session) stopped() (*Stop, error) {
	state := s.State()
	if state.Stop == nil {
		return nil, NotStopped(state.Phase)
	}
	return state.Stop, nil
}

func (s *Session) remoteFrame(frame int) (*Stop, int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Stop == nil {
		return nil, 0, NotStopped(s.state.Phase)
	}
	remote, ok := s.handles.frames[frame]
	if !ok {
		return nil, 0, failf(CodeStale,
			"frame %d does not belong to this stop: read the call stack again for fresh frame ids", frame)
	}
	return s.state.Stop, remote, nil
}

func (s *Session) container(reference int) (*Stop, container, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Stop == nil {
		return nil, container{}, NotStopped(s.state.Phase)
	}
	c, ok := s.handles.variables[reference]
	if !ok {
		return nil, c, failf(CodeStale,
			"variable reference %d does not belong to this stop: read the scopes or evaluate the expression again for "+
				"a fresh one", reference)
	}
	return s.state.Stop, c, nil
}
