package roslyn

import "context"

// Dependent is a member that depends on another, directly or through others.
type Dependent struct {
	Title string `json:"title"`
	// Node is the id of the member's type in the solution map, or "" if the map does not have that type.
	Node string `json:"node"`
	// At is where the member uses Through, which is the next member on its way.
	At       Span   `json:"at"`
	Through  string `json:"through"`
	Distance int    `json:"distance"`
}

// Dependents is what depends on one member, with the nearest first.
type Dependents struct {
	Of Dependent `json:"of"`
	// IsType says that Of is a type. There are no items then, because the solution map has the answer.
	IsType    bool        `json:"is_type"`
	Items     []Dependent `json:"items"`
	Truncated bool        `json:"truncated"`
}

// Dependents finds up to limit of the members that are at most depth uses away from the member that is named at a
// position, or else from the one around it.
func (c *Client) Dependents(ctx context.Context, at Position, depth, limit int) (Dependents, error) {
	return ask[Dependents](ctx, c, "dependents", struct {
		Position
		Depth int `json:"depth"`
		Limit int `json:"limit"`
	}{at, depth, limit})
}
