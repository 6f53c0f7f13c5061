package changes

import (
	"cmp"
	"context"

	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// mostUses is more than anyone scrolls through.
const mostUses = 500

// Detail is what the page shows of a member after a question to Roslyn.
type Detail struct {
	Flows   []Flow
	Callers []roslyn.Caller
}

// Detail gives the flow maps and the callers of one of a review's members.
func (c *Changes) Detail(ctx context.Context, r *Review, m Member) (Detail, error) {
	found, err := c.analysis.ChangeDetail(ctx, r.sources.key(), r.sources.compiled(), m.ID)
	if err != nil {
		return Detail{}, err
	}
	texts, latest := c.textsOf(r), cmp.Or(m.after, m.before)
	before, after := texts.before[c.host.Abs(cmp.Or(m.before, latest).File)], texts.after[c.host.Abs(latest.File)]
	return Detail{flowsOf(found.Flows, text.New(before), text.New(after)), found.Callers}, nil
}

// Uses lists the places that make one of a review's dependencies. A removed one has none.
func (c *Changes) Uses(ctx context.Context, r *Review, dependency roslyn.ChangedDependency) ([]roslyn.Reference, error) {
	for _, added := range r.added {
		if added.From == dependency.From && added.To == dependency.To {
			return c.analysis.EdgeReferences(ctx, added.FromID, added.ToID, mostUses)
		}
	}
	return nil, nil
}

// MemberDiff compares the text of one of a review's members.
func (c *Changes) MemberDiff(r *Review, m Member) []DiffLine {
	return aroundChanges(diff(c.textsOf(r).linesOf(m)))
}

// FileDiff compares the text of one of a review's files. It is empty for a file that is no text.
func (c *Changes) FileDiff(ctx context.Context, r *Review, f File) ([]DiffLine, error) {
	file := *r.sources.files[c.host.Abs(f.File)]
	if !file.Special && file.before == nil && file.after == nil {
		if err := c.readTexts(ctx, r.sources.base, []*source{&file}); err != nil {
			return nil, err
		}
	}
	whole := func(content *string) excerpt { return excerpt{1, text.SplitLines(*cmp.Or(content, new("")))} }
	return aroundChanges(diff(whole(file.before), whole(file.after))), nil
}
