package cockpit

// Agents records what agents do.
type Agents struct{ c *Cockpit }

func newAgents(c *Cockpit) *Agents { return &Agents{c: c} }

func (*Agents) start() {}
