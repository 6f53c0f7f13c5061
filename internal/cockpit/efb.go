package cockpit

// EFB keeps the solution map.
type EFB struct{ c *Cockpit }

func newEFB(c *Cockpit) *EFB { return &EFB{c: c} }

func (*EFB) start() {}
