package changes

import (
	"context"
	"slices"

	"flightdeck/internal/cockpit/host"
)

// BaseArguments name the revision to compare with.
type BaseArguments struct {
	Base string `json:"base,omitempty" jsonschema:"a git revision, by default HEAD; main... means where HEAD left main"`
}

func (c *Changes) declareCommands() {
	host.DeclareImmediate(c.host.Commands, "changes.refresh", "Changes: Compare Again", c.Refresh)
	host.Declare(c.host.Commands, host.Command[BaseArguments]{
		ID: "changes.base", Title: "Changes: Compare With…", Access: host.Adjusts, Immediate: true,
		Run: func(_ context.Context, _ host.Call, in BaseArguments) (host.Result, error) {
			c.SetBase(in.Base)
			return host.Result{}, nil
		},
	})
	host.Declare(c.host.Commands, host.Command[BaseArguments]{
		Tool: "get_changes", Access: host.Reads, Run: c.getChanges,
		Description: "Check your work: the members that differ from a git revision and how, unsaved edits included, with their " +
			"callers, tests and untested lines; and new dependencies and cycles.",
	})
}

func (c *Changes) getChanges(ctx context.Context, _ host.Call, in BaseArguments) (host.Result, error) {
	review, err := c.Compare(ctx, in.Base)
	if err != nil {
		return host.Result{}, err
	}
	result := host.Result{Message: review.Summary(), Data: review}
	if slices.ContainsFunc(review.Members, func(m Member) bool { return len(m.UntestedLines) > 0 }) {
		result.Message += " A changed line is untested until a test has run it since the edit."
		result.Next = []string{"run_tests"}
	}
	return result, nil
}
