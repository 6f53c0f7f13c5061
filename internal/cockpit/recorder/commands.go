package recorder

import (
	"context"
	"fmt"
	"strings"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/recording"
)

// The commands that the views use.
const (
	SwitchCommand   = "recorder.switch"
	BackCommand     = "recorder.stepBack"
	BackIntoCommand = "recorder.stepBackInto"
	OriginCommand   = "recorder.origin"
	ReverseCommand  = "recorder.reverseContinue"
	PresentCommand  = "recorder.present"
	OpenCommand     = "recorder.open"
	SaveCommand     = "recorder.save"
)

// An agent gets this many passes of a line unless it asks for more, and never more than the second number.
const passesByDefault, mostPasses = 20, 200

// FileArguments name a saved recording.
type FileArguments struct {
	File string `json:"file"`
}

type historyArguments struct {
	debug.Address
	File      string `json:"file"`
	Line      int    `json:"line"`
	Condition string `json:"condition,omitempty" jsonschema:"only the passes where this holds, such as total > 100; no calls"`
	Start     *int   `json:"start,omitempty" jsonschema:"passes to skip"`
	Count     *int   `json:"count,omitempty" jsonschema:"20 by default"`
}

// OriginArguments name a value in the selected frame.
type OriginArguments struct {
	debug.Address
	Expression string `json:"expression" jsonschema:"a variable, field or item, or $exception"`
}

func (r *Recorder) declareCommands() {
	commands := r.host.Commands
	recorded := func() bool {
		_, err := r.Current("")
		return err == nil
	}
	declare := func(id, title, key string, enabled func() bool, act func(context.Context) error) {
		host.Declare(commands, host.Command[host.NoArguments]{
			ID: id, Title: "Recorder: " + title, Keys: []string{key}, Access: host.Adjusts, Enabled: enabled, Run: host.Action(act),
		})
	}
	back := func(stride recording.Stride) func(context.Context) error {
		return func(ctx context.Context) error { return r.StepBack(ctx, "", stride) }
	}
	host.DeclareImmediate(commands, SwitchCommand, "Recorder: Record Runs", func() { r.Switch(!r.Get().On) })
	declare(BackCommand, "Step Back", "Shift+Alt+F10", recorded, back(recording.Over))
	declare(BackIntoCommand, "Step Back Into", "Shift+Alt+F11", recorded, back(recording.Into))
	declare("recorder.stepBackOut", "Step Back Out", "Ctrl+Shift+F11", recorded, back(recording.Out))
	declare(ReverseCommand, "Run Backwards", "Shift+Alt+F9", recorded, func(ctx context.Context) error { return r.ReverseContinue(ctx, "") })
	declare(PresentCommand, "Return to the Present", "Alt+End", func() bool { return r.debugger.Get().Moment() != "" },
		func(ctx context.Context) error { return r.ReturnToPresent(ctx, "") })
	host.Declare(commands, host.Command[FileArguments]{
		ID: OpenCommand, Title: "Recorder: Open Recording…", Access: host.Adjusts,
		Run: func(ctx context.Context, _ host.Call, in FileArguments) (host.Result, error) {
			return host.Result{}, r.Open(ctx, r.host.Abs(in.File))
		},
	})
	host.Declare(commands, host.Command[FileArguments]{
		ID: SaveCommand, Title: "Recorder: Save Recording…", Access: host.Destroys, Enabled: recorded, Run: r.save,
	})
	host.Declare(commands, host.Command[historyArguments]{
		Tool: "get_history", Family: host.FamilyRecorder, Access: host.Reads, Run: r.getHistory,
		Description: "Every recorded pass of a line, oldest first, each with its moment and the values from before the line ran. " +
			"It also works after the program has ended.",
	})
	host.Declare(commands, host.Command[OriginArguments]{
		ID: OriginCommand, Title: "Recorder: Where Did This Come From?", Keys: []string{"Shift+Alt+W"}, Enabled: recorded,
		Tool: "find_origin", Family: host.FamilyRecorder, Access: host.Reads, Run: r.findOrigin,
		Description: "Where a value at this stop or moment came from: its last write, then the copies, arguments and returns " +
			"that it came through. For an exception, its throw.",
	})
	host.EnabledDependsOn(commands, r.Topic)
}

func (r *Recorder) save(_ context.Context, _ host.Call, in FileArguments) (host.Result, error) {
	take, err := r.Current("")
	if err != nil {
		return host.Result{}, err
	}
	file := r.host.Abs(in.File)
	if err := take.Save(file); err != nil {
		return host.Result{}, err
	}
	r.host.Alerts.Inform("The recording is saved as " + r.host.Rel(file) + ". It holds the program's values, which may be secrets.")
	return host.Result{}, nil
}

func (r *Recorder) getHistory(ctx context.Context, call host.Call, in historyArguments) (host.Result, error) {
	file, err := call.Path(in.File)
	if err != nil {
		return host.Result{}, err
	}
	q := Question{File: r.host.Abs(file), Line: in.Line, Condition: in.Condition}
	if q.Start, err = host.Bounded("start", in.Start, 0, 0, 1<<30); err != nil {
		return host.Result{}, err
	}
	if q.Count, err = host.Bounded("count", in.Count, passesByDefault, 0, mostPasses); err != nil {
		return host.Result{}, err
	}
	take, err := r.Current(in.Service)
	if err != nil {
		return host.Result{}, err
	}
	h, err := r.History(ctx, take, q)
	if err != nil {
		return host.Result{}, err
	}
	passes := []host.Object{}
	for _, pass := range h.Passes {
		values := map[string]string{}
		for _, value := range pass.Values {
			values[value.Name] = value.Text
		}
		passes = append(passes, host.Object{"moment": pass.Moment, "thread_id": pass.Thread, "values": values})
	}
	message := fmt.Sprintf("Passes of line %d: %d, of which %d are listed.", h.Line, h.Total, len(passes))
	return host.Result{
		Message: strings.Join(append([]string{message}, h.Notes...), " "), Data: host.Object{"total": h.Total, "passes": passes},
		Next: []string{"go_to_moment", "get_history"},
	}, nil
}

func (r *Recorder) findOrigin(_ context.Context, call host.Call, in OriginArguments) (host.Result, error) {
	origin, err := r.Origin(in.Service, in.Expression)
	if err != nil {
		return host.Result{}, err
	}
	if !call.ByAgent {
		r.traced.Emit(origin)
		return host.Result{}, nil
	}
	for i := range origin.Writes {
		origin.Writes[i].File = r.host.Rel(origin.Writes[i].File)
	}
	return host.Result{
		Message: fmt.Sprintf("Writes, newest first: %d. %s", len(origin.Writes), origin.End), Data: host.Object{"writes": origin.Writes},
		Next: []string{"go_to_moment", "find_origin", "get_history"},
	}, nil
}
