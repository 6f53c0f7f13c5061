package host

import "sync"

// Family is a group of MCP tools that `flightdeck mcp --tools` lists or leaves out as a whole.
type Family string

// The families. A command that names none is in FamilyCode.
const (
	FamilyCode       Family = "code"
	FamilyDebug      Family = "debug"
	FamilyHypotheses Family = "hypotheses"
	FamilyServices   Family = "services"
	FamilyTests      Family = "tests"
	FamilyRecorder   Family = "recorder"
	FamilyUI         Family = "ui"
)

// AllFamilies lists the families in the manual's order.
func AllFamilies() []Family {
	return []Family{FamilyCode, FamilyDebug, FamilyHypotheses, FamilyServices, FamilyTests, FamilyRecorder, FamilyUI}
}

// Families knows which families of tools the workspace can use. Clients accept only about a hundred tools from all
// their servers together, so the other families are not listed by default.
type Families struct {
	// Revision counts the times that an answer of Usable may have changed.
	Revision *Topic[int]

	revision   Counter
	conditions sync.Map // Family to func() bool
}

func newFamilies() *Families {
	f := &Families{}
	f.Revision = &f.revision.Topic
	return f
}

// UsableWhen gives a family a condition, which may read the disk. The feature calls Changed when the answer may differ.
func (f *Families) UsableWhen(family Family, condition func() bool) {
	f.conditions.Store(family, condition)
}

// Changed says that the condition of some family may now give another answer.
func (f *Families) Changed() { f.revision.Increment() }

// Usable reports whether the workspace can use a family. A family without a condition is always usable.
func (f *Families) Usable(family Family) bool {
	condition, has := f.conditions.Load(family)
	return !has || condition.(func() bool)()
}
