package cockpit

// Hypotheses holds the debugging hypotheses.
type Hypotheses struct{ c *Cockpit }

func newHypotheses(c *Cockpit) *Hypotheses { return &Hypotheses{c: c} }

func (*Hypotheses) start() {}
