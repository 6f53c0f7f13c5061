package cockpit

// Debug is the one debug state of person and agent.
type Debug struct{ c *Cockpit }

func newDebug(c *Cockpit) *Debug { return &Debug{c: c} }

func (*Debug) start() {}
