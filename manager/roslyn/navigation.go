package roslyn

import "context"

// OutlineItem is a declaration of a file. Items come in source order.
type OutlineItem struct {
	Symbol
	// Depth is the number of items that enclose this one.
	Depth int `json:"depth"`
	// FirstLine and LastLine bound the whole declaration.
	FirstLine int `json:"first_line"`
	LastLine  int `json:"last_line"`
}

// Definition finds where the symbol at a position is declared.
func (c *Client) Definition(ctx context.Context, at Position) ([]Symbol, error) {
	return ask[[]Symbol](ctx, c, "definition", at)
}

// Implementations finds what implements, overrides or derives from the symbol at a position.
func (c *Client) Implementations(ctx context.Context, at Position) ([]Symbol, error) {
	return ask[[]Symbol](ctx, c, "implementations", at)
}

// References finds the declarations and uses of the symbol at a position.
func (c *Client) References(ctx context.Context, at Position) ([]Reference, error) {
	return ask[[]Reference](ctx, c, "references", at)
}

// Callers finds the calls of the member named at a position, or else of the one around it.
func (c *Client) Callers(ctx context.Context, at Position) ([]Reference, error) {
	return ask[[]Reference](ctx, c, "callers", at)
}

// Outline lists the declarations of a file.
func (c *Client) Outline(ctx context.Context, file string) ([]OutlineItem, error) {
	return ask[[]OutlineItem](ctx, c, "outline", fields{"file": file})
}

// Symbols finds up to limit of the solution's types and members, best first. The
// query is part of a name, its capitals or a dotted name: "Disc", "AD", "Pricing.Total".
func (c *Client) Symbols(ctx context.Context, query string, limit int) ([]Symbol, error) {
	return ask[[]Symbol](ctx, c, "symbols", fields{"query": query, "limit": limit})
}

// Relation is the direction of a call hierarchy or a type hierarchy.
type Relation string

// The relations.
const (
	CalledBy   Relation = "callers"
	Calls      Relation = "callees"
	Supertypes Relation = "supertypes"
	Subtypes   Relation = "subtypes"
)

// Relative is a member or a type in a hierarchy. Its File is empty if the solution does not declare it.
type Relative struct {
	Symbol
	Title string `json:"title"`
	// Use is where the call is, in a call hierarchy.
	Use *Span `json:"use"`
}

// Relatives is one level of a hierarchy.
type Relatives struct {
	Of    Relative   `json:"of"`
	Items []Relative `json:"items"`
}

// Relatives finds the direct relatives of the member or type that is named at a position, or else of the one around it.
func (c *Client) Relatives(ctx context.Context, at Position, relation Relation) (Relatives, error) {
	return ask[Relatives](ctx, c, "relatives", struct {
		Position
		Relation Relation `json:"relation"`
	}{at, relation})
}
