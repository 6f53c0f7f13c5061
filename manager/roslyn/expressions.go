package roslyn

import "context"

// CheckExpressions says what is surely wrong with a condition and some values that the debugger is to evaluate at a
// position. It returns "" if nothing is.
func (c *Client) CheckExpressions(ctx context.Context, at Position, condition string, values []string) (string, error) {
	check, err := ask[struct{ Problem string }](ctx, c, "check_expressions", struct {
		Position
		Condition string   `json:"condition"`
		Values    []string `json:"values"`
	}{at, condition, values})
	return check.Problem, err
}
