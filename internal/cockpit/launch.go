package cockpit

// Launch holds the launch profiles.
type Launch struct{ c *Cockpit }

func newLaunch(c *Cockpit) *Launch { return &Launch{c: c} }

func (*Launch) start() {}
