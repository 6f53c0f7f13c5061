package modes

import (
	"context"
	"fmt"

	"flightdeck/internal/cockpit/host"
	"flightdeck/manager"
)

func (m *Modes) declareCommands() {
	pin := func(mode manager.Mode, title string) host.Preset[modeArguments] {
		return host.Preset[modeArguments]{ID: "mode." + string(mode), Title: title, Arguments: modeArguments{string(mode)}}
	}
	host.Declare(m.host.Commands, host.Command[modeArguments]{
		Tool: "set_mode", Access: host.Adjusts, Idempotent: true, Run: m.setMode,
		Presets: []host.Preset[modeArguments]{
			pin(manager.AutoFocus, "Map: Pin Auto-Focus Mode"), pin(manager.Echelon, "Map: Pin Echelon Mode"),
			pin(manager.Combat, "Map: Pin Combat Mode"), pin(manager.Auto, "Map: Unpin the Mode"),
		},
		Enums: map[string][]string{
			"mode": {string(manager.AutoFocus), string(manager.Echelon), string(manager.Combat), string(manager.Auto)},
		},
		Description: "Pins the mode of the person's flow map: auto_focus follows the cursor, echelon holds still while typing, " +
			"combat shows the causes of errors. auto lifts the pin, and that of the PFD's profile.",
	})
	host.Declare(m.host.Commands, host.Command[roslynProfileArguments]{
		Tool: "set_roslyn_profile", Access: host.Adjusts, Idempotent: true, Run: m.setRoslynProfile,
		Enums: map[string][]string{"surface": {string(manager.PFD), string(manager.MFD)}},
		Description: "Pins the Roslyn profile of the flow map (pfd) or the solution map (mfd), which says how much it shows. " +
			"Built in: Flight, Cruise, DeepScan, Debug, GlobalMap; settings.toml may declare more. auto lifts the pin.",
	})
}

type modeArguments struct {
	Mode string `json:"mode"`
}

func (m *Modes) setMode(_ context.Context, call host.Call, in modeArguments) (host.Result, error) {
	by := "you"
	if call.ByAgent {
		by = "the agent"
	}
	err := m.Pin(in.Mode, by)
	return m.modesReply(), err
}

type roslynProfileArguments struct {
	Profile string `json:"profile" jsonschema:"the id of a declared profile, or auto"`
	Surface string `json:"surface,omitempty" jsonschema:"by default pfd"`
}

func (m *Modes) setRoslynProfile(_ context.Context, _ host.Call, in roslynProfileArguments) (host.Result, error) {
	err := m.PinProfile(in.Profile, in.Surface)
	return m.modesReply(), err
}

func (m *Modes) modesReply() host.Result {
	status := m.Get()
	return host.Result{
		Message: fmt.Sprintf("The mode is %s (%s). The PFD uses %s, and the MFD %s.", status.Mode, status.Reason,
			status.Profile.ID, status.MFD.ID),
		Next: []string{"get_semantic_map", "get_solution_map", "get_cockpit_state"},
		Data: host.Object{
			"mode": status.Mode, "pinned": status.Pinned, "roslyn_profile": status.Profile.ID, "mfd_profile": status.MFD.ID,
			"profiles": status.Config.IDs(),
		},
	}
}

// ProfileOptions lists the arguments that set_roslyn_profile can be given for one of the maps.
func (m *Modes) ProfileOptions(surface manager.Surface) []host.Option {
	pin := func(id string) any { return roslynProfileArguments{Profile: id, Surface: string(surface)} }
	options := []host.Option{{Label: "Automatic", Detail: "as the settings say", Arguments: pin(string(manager.Auto))}}
	for _, p := range m.Get().Config.Profiles {
		detail := fmt.Sprintf("%s, %d nodes, depth %d, declutter %s", p.Preset, p.MaxNodes, p.Depth, p.Declutter)
		options = append(options, host.Option{Label: p.ID, Detail: detail, Arguments: pin(p.ID)})
	}
	return options
}
