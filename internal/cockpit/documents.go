package cockpit

// Documents holds the open files and the cursor.
type Documents struct{ c *Cockpit }

func newDocuments(c *Cockpit) *Documents { return &Documents{c: c} }

func (*Documents) start() {}
