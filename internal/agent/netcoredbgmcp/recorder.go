package netcoredbgmcp

import (
	"cmp"
	"context"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/internal/recording"
)

type stepBackArguments struct {
	debug.Address
	Kind string `json:"kind,omitempty" jsonschema:"over by default"`
}

type momentArguments struct {
	debug.Address
	Moment string `json:"moment" jsonschema:"from get_history, find_origin or a stop; or present"`
}

// addRecorderTools declares the recorder's tools that move. They are here because they answer as a step does.
func (s *Layer) addRecorderTools(r *recorder.Recorder) {
	arrive := func(err error) (host.Result, error) {
		if err != nil {
			return host.Result{}, err
		}
		return s.describeStop(s.debugger.Get(), false), nil
	}
	host.Declare(s.Tools, host.Command[stepBackArguments]{
		Tool: "step_back", Family: host.FamilyRecorder, Access: host.Adjusts,
		Enums: map[string][]string{"kind": {string(recording.Over), string(recording.Into), string(recording.Out)}},
		Description: "Goes one recorded statement back, from a stop or from the program's end. The reading tools then answer for " +
			"that moment, and the step tools go forward from it.",
		Run: func(ctx context.Context, _ host.Call, in stepBackArguments) (host.Result, error) {
			return arrive(r.StepBack(ctx, in.Service, cmp.Or(recording.Stride(in.Kind), recording.Over)))
		},
	})
	host.Declare(s.Tools, host.Command[debug.Address]{
		Tool: "reverse_continue", Family: host.FamilyRecorder, Access: host.Adjusts,
		Description: "Runs backwards to the last pass of a breakpoint whose condition held, or to the start of the recording.",
		Run: func(ctx context.Context, _ host.Call, in debug.Address) (host.Result, error) {
			return arrive(r.ReverseContinue(ctx, in.Service))
		},
	})
	host.Declare(s.Tools, host.Command[momentArguments]{
		Tool: "go_to_moment", Family: host.FamilyRecorder, Access: host.Adjusts, Idempotent: true,
		Description: "Shows a recorded moment as a stop, or returns to the present.",
		Run: func(ctx context.Context, _ host.Call, in momentArguments) (host.Result, error) {
			if in.Moment == dap.Present {
				return arrive(r.ReturnToPresent(ctx, in.Service))
			}
			take, err := r.Current(in.Service)
			if err != nil {
				return host.Result{}, err
			}
			return arrive(r.GoTo(ctx, take, in.Moment))
		},
	})
	host.Declare(s.Tools, host.Command[recorder.FileArguments]{
		Tool: "open_recording", Family: host.FamilyRecorder, Access: host.Adjusts,
		Description: "Opens a recording that flightdeck run or test has saved with --record, and stops at its last moment.",
		Run: func(ctx context.Context, call host.Call, in recorder.FileArguments) (host.Result, error) {
			file, err := call.Path(in.File)
			if err != nil {
				return host.Result{}, err
			}
			answer, err := arrive(r.Open(ctx, s.host.Abs(file)))
			for _, alert := range s.host.Alerts.Get() {
				if alert.Key == recorder.AlertKey {
					answer.Message += " " + alert.Text
				}
			}
			return answer, err
		},
	})
}
