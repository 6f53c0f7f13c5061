package cockpit

// Analysis runs the Roslyn server.
type Analysis struct{ c *Cockpit }

func newAnalysis(c *Cockpit) *Analysis { return &Analysis{c: c} }

func (*Analysis) start() {}
