package roslyn

import "context"

// Variant is the target framework and the configuration for which code is analysed. An empty one is each project's
// default, and so is a framework that a project does not have.
type Variant struct {
	Framework     string `json:"framework"`
	Configuration string `json:"configuration"`
}

// Variants lists what there is to choose from. It has only the frameworks of projects that have several.
type Variants struct {
	Frameworks     []string `json:"frameworks"`
	Configurations []string `json:"configurations"`
}

// Variants lists the frameworks and configurations of the solution.
func (c *Client) Variants(ctx context.Context) (Variants, error) {
	return ask[Variants](ctx, c, "variants", fields{})
}
