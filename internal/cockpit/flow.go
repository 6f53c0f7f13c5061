package cockpit

// Flow keeps the flow map of the member at the cursor.
type Flow struct{ c *Cockpit }

func newFlow(c *Cockpit) *Flow { return &Flow{c: c} }

func (*Flow) start() {}
