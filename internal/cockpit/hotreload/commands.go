package hotreload

import (
	"context"
	"slices"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
)

// Command is the id of the command that saves and applies all edits.
const Command = "debug.hotReload"

// mostBlocked keeps the answer short when one mistake breaks much code.
const mostBlocked = 20

// Arguments choose the programs.
type Arguments struct {
	Service string `json:"service,omitempty" jsonschema:"by default every running program"`
}

type blocked struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (r *Reloader) declareCommands() {
	host.Declare(r.host.Commands, host.Command[Arguments]{
		ID: Command, Title: "Debug: Hot Reload", Keys: []string{"Ctrl+Alt+F5"},
		Tool: "hot_reload", Family: host.FamilyDebug, Access: host.Changes, Run: r.reload,
		Description: "Saves, and puts the edits into the running .NET programs. A paused method goes on in its new code.",
		Enabled:     func() bool { return r.Get() != NoProgram },
	})
	host.EnabledDependsOn(r.host.Commands, r.Topic)
}

func (r *Reloader) reload(ctx context.Context, call host.Call, in Arguments) (host.Result, error) {
	programs := r.running()
	if in.Service != "" {
		session, err := r.debugger.Session(in.Service)
		if err != nil {
			return host.Result{}, err
		}
		programs = host.Without(programs, func(p *program) bool { return p.session != session })
	}
	if len(programs) == 0 {
		return host.Result{}, host.Fail(dap.CodeWrongState, "no .NET program of this solution has been launched from here: start one first")
	}
	if err := r.documents.SaveAll(); err != nil {
		return host.Result{}, err
	}
	members, obstacles := []string{}, []blocked{}
	var messages []string
	for _, p := range programs {
		outcome := p.apply(ctx)
		if len(outcome.Blocked) == 0 { // the save may have applied the edit already
			outcome = p.takeUnreported()
			members = append(members, outcome.Members...)
		}
		for _, o := range outcome.Blocked {
			if entry := (blocked{r.host.Rel(o.File), o.Line, o.Message}); len(obstacles) < mostBlocked && !slices.Contains(obstacles, entry) {
				obstacles = append(obstacles, entry)
			}
		}
		messages = append(messages, p.describe(outcome))
	}
	slices.Sort(members)
	result := host.Result{
		Message: strings.Join(messages, " "),
		Data:    host.Object{"applied": len(obstacles) == 0, "members": slices.Compact(members), "blocked": obstacles},
	}
	if len(obstacles) > 0 {
		result.Next = []string{"apply_edit", "restart_debug"}
	} else if !call.ByAgent {
		r.host.Alerts.Flash(host.Alert{Key: programs[0].alertKey(), Level: host.LevelInfo, Text: result.Message})
	}
	return result, ctx.Err()
}
