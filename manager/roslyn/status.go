package roslyn

// State says how far the analysis can be relied on.
type State string

// The states of the analysis.
const (
	Loading  State = "loading"
	Ready    State = "ready"
	Degraded State = "degraded" // answers come, but some references or projects are missing
	Failed   State = "failed"
)

// Status is what the server is doing, and what is wrong with it.
type Status struct {
	State State `json:"state"`
	// Progress says what is under way while loading.
	Progress string `json:"progress,omitempty"`
	// Problem says, in one line with the fix, why the state is Degraded or Failed.
	Problem string `json:"problem,omitempty"`
	// Err is why the state is Failed.
	Err error `json:"-"`
	// Faults lists everything that Problem sums up.
	Faults []Fault `json:"faults,omitempty"`
	// Withheld says which errors are not shown although a build may report them.
	Withheld string `json:"withheld,omitempty"`
	// Checked is set once every project has been checked.
	Checked bool `json:"checked,omitempty"`
	// Restarting is set from the loss of a server until the next one has loaded:
	// earlier answers are stale.
	Restarting bool `json:"restarting,omitempty"`
	// Remark says why a server is being replaced, in the first status after its loss.
	Remark string `json:"-"`
}

// Fault is one reason why a project could not be loaded in full.
type Fault struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// ID is the code that MSBuild or NuGet gives the fault, if one of them reported it.
	ID string `json:"id"`
	// Severity is error if a build fails because of the fault, and otherwise warning.
	Severity string `json:"severity"`
	Message  string `json:"message"`
	// Text is the message, followed by what mends the fault.
	Text string `json:"text"`
}
