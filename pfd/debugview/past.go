package debugview

import (
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/recorder"
	"flightdeck/ui"
)

// originActions offers to trace a value back, if its program is recorded.
func (v *view) originActions(row debug.VariableRow) []ui.Action {
	if !v.Commands.Enabled(recorder.OriginCommand) {
		return nil
	}
	return []ui.Action{{Label: "Where Did This Come From?", Run: func() {
		v.Invoke(recorder.OriginCommand, recorder.OriginArguments{Expression: row.Expression})
	}}}
}
