package cockpit

// Modes runs the Manager.
type Modes struct{ c *Cockpit }

func newModes(c *Cockpit) *Modes { return &Modes{c: c} }

func (*Modes) start() {}
