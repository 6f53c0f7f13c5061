package dap

import "context"

type withoutCodeKey struct{}

// WithoutCode returns a context under which requests for values run none of the program's code, such as getters and
// ToString methods. A value that needs such code is replaced by a note that says so.
func WithoutCode(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutCodeKey{}, true)
}

// MayRunCode reports whether a context was not made by WithoutCode.
func MayRunCode(ctx context.Context) bool { return ctx.Value(withoutCodeKey{}) == nil }

// callForValues is Call for a request that may have to run the program's code.
func (s *Session) callForValues(ctx context.Context, command string, arguments map[string]any, body any) error {
	if !MayRunCode(ctx) && s.Capabilities().RunCode {
		arguments["runCode"] = false
	}
	return s.Call(ctx, command, arguments, body)
}

// mayOpen refuses to open an object under WithoutCode if the adapter would run the object's getters anyway.
func (s *Session) mayOpen(ctx context.Context, parent container) error {
	runsGetters := s.config.Type == "coreclr" || s.config.Type == "debugpy" || s.config.Type == "python"
	if MayRunCode(ctx) || parent.isScope || !runsGetters || s.Capabilities().RunCode {
		return nil
	}
	return failf("read_only",
		"this debug adapter runs the getters of any object that is opened, and a read-only agent may run no code")
}
