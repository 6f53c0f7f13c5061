// Package native chooses the uiauto.Desktop of this platform, and prepares a
// program's environment so that it will offer an accessibility tree.
package native

// Finding is what `flightdeck doctor` says about one need of the ui_* tools.
type Finding struct {
	Name, Detail string
	Fix          string // empty if all is well
}

// The names of the findings.
const (
	screenFinding = "app UI input"
	treeFinding   = "app UI elements"
)
