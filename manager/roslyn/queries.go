package roslyn

import (
	"context"

	"flightdeck/internal/graph"
)

// Limits says how much a flow query asks for.
type Limits struct {
	// MaxNodes limits only the nodes that are added to the member's own flow, which is always complete.
	MaxNodes int `json:"max_nodes,omitempty"`
	// Depth is 1 for the member alone, 2 with the bodies of its callees, and so on.
	Depth int `json:"depth,omitempty"`
	// Cause adds the declarations behind the member's errors, and what else they break.
	Cause bool `json:"cause,omitempty"`
	// Callers adds the member's callers, which takes a search of the solution.
	Callers bool `json:"callers,omitempty"`
	// EntryOnly leaves out the flow, for a caller that has the flow already and wants only the callers.
	EntryOnly bool `json:"entry_only,omitempty"`
	// Statement adds a note for the statement at the position, which graph.Declutter drops if that has another node.
	Statement bool `json:"statement,omitempty"`
	// Open names call nodes whose callees are shown whatever the depth.
	Open []string `json:"open,omitempty"`
}

// Member is the method, accessor, local function or handler around a position.
// Its Symbol is empty outside any.
type Member struct {
	Symbol string `json:"symbol"`
	Span
	// Errors are the member's errors that count. They exclude those in a statement that is still being typed, and those
	// that come from references that could not be loaded.
	Errors []Diagnostic `json:"errors"`
}

// Flow maps the member at a position. Outside any member the map is empty.
func (c *Client) Flow(ctx context.Context, at Position, limits Limits) (graph.Map, error) {
	return ask[graph.Map](ctx, c, "flow", struct {
		Position
		Limits
	}{at, limits})
}

// Member finds the member at a position, which it takes to be the cursor.
func (c *Client) Member(ctx context.Context, at Position) (Member, error) {
	return ask[Member](ctx, c, "member", at)
}

// Structure maps every project, namespace and type, and what they depend on.
func (c *Client) Structure(ctx context.Context) (graph.Map, error) {
	return ask[graph.Map](ctx, c, "structure", fields{})
}

// EdgeReferences lists up to limit of the references from one node of the
// structure to another. The nodes may be of any level.
func (c *Client) EdgeReferences(ctx context.Context, from, to string, limit int) ([]Reference, error) {
	return ask[[]Reference](ctx, c, "edge_references", fields{"from": from, "to": to, "limit": limit})
}

// Report is what a build would say of a file or of the solution.
type Report struct {
	// Diagnostics include the faults of loading, such as NuGet's errors. Errors come first.
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Withheld says which errors are not listed although a build may report them. It is empty if there are none.
	Withheld string `json:"withheld"`
}

// Check reports on a file, or on the whole solution if file is empty. It waits for the restores,
// design-time builds and analyzers that the latest changes call for.
func (c *Client) Check(ctx context.Context, file string) (Report, error) {
	return askAsIs[Report](ctx, c, "check", fields{"file": file}) // it always looks at the disk
}

// QuickDiagnostics is the quick form of [Client.Check], for a file that is being typed in. It gives what the
// compiler and the generators say of the file now, and what the analyzers said of it last.
func (c *Client) QuickDiagnostics(ctx context.Context, file string) ([]Diagnostic, error) {
	return ask[[]Diagnostic](ctx, c, "diagnostics", fields{"file": file})
}

// KnownDiagnostics gives what background compilation has found so far, at once.
// It leaves out the faults of loading, which are in the [Status].
func (c *Client) KnownDiagnostics(ctx context.Context) ([]Diagnostic, error) {
	return ask[[]Diagnostic](ctx, c, "known_diagnostics", fields{})
}
