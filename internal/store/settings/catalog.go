package settings

import (
	"cmp"
	"fmt"
	"strings"
)

// Table is a table of settings.toml.
type Table struct {
	// Header is the table's line in the file, and About says what it is for.
	Header, About string
	// Free marks a table whose name or keys the person chooses. Its Keys are only examples.
	Free bool
	Keys []Key
}

// Key is one setting. Default and Example are written in TOML. Only a key that has no default has an example.
type Key struct {
	Name, Default, Example string
	// Variable is the environment variable that overrides the files.
	Variable string
	Means    string
}

// Path is the table's dotted name.
func (t Table) Path() string { return strings.Trim(t.Header, "[]") }

// Catalog lists every setting. A new settings file, the reference page and the check for misspelt keys are all made
// from it.
var Catalog = []Table{
	{Header: "[appearance]", Keys: []Key{
		{Name: "theme", Example: `"light"`, Means: "`dark` or `light`; without it, the one last toggled to"},
	}},
	{Header: "[editor]", Keys: []Key{
		{Name: "font_size", Default: "13", Means: "from 6 to 48"},
		{Name: "word_wrap", Default: "false", Means: "a long line goes on in the next row"},
		{Name: "inlay_hints", Default: "true", Means: "show the names of parameters before literals, and the types of `var`"},
	}},
	{Header: "[keys]", About: "Keys by command id. Ctrl+K Ctrl+S lists the ids.", Free: true, Keys: []Key{
		{Name: `"debug.start"`, Example: `"F8"`, Means: "one key"},
		{Name: `"view.palette"`, Example: `["F1", "Ctrl+K Ctrl+P"]`, Means: "several, or a sequence"},
		{Name: `"file.quit"`, Example: `""`, Means: "none"},
	}},
	{Header: "[debug]", Keys: []Key{
		{Name: "adapter", Example: `"netcoredbg"`,
			Means: "`flightdeck`, `netcoredbg` or `dncdbg`; without it, ours where it is verified"},
		{Name: "netcoredbg_path", Example: `"/opt/netcoredbg"`, Variable: "NETCOREDBG_PATH",
			Means: "the program or its folder; this key outranks the variable"},
		{Name: "just_my_code", Default: "true", Means: "step only through your own code; when false, also into libraries"},
		{Name: "implicit_evaluation", Default: "true", Means: "run getters and `ToString` methods to show .NET values"},
		{Name: "source_file_map", Example: `{ "/build/src" = "src" }`, Means: "for a program that was built elsewhere"},
		{Name: "evaluation_timeout_seconds", Default: "5", Means: "for each evaluation but a tracepoint's"},
		{Name: "tracepoint_timeout_seconds", Default: "0.5", Variable: "NETCOREDBG_EVALUATE_TIMEOUT",
			Means: "without the time to compile the expression"},
		{Name: "tracepoint_interval_seconds", Default: "0.1", Variable: "NETCOREDBG_RATE_LIMIT_INTERVAL",
			Means: "hits sooner than this are counted, not evaluated"},
		{Name: "stop_wait_seconds", Default: "30", Means: "how long an agent's call waits for a stop"},
		{Name: "max_trace_entries", Default: "1000", Variable: "NETCOREDBG_MAX_TRACE_ENTRIES", Means: "the oldest give way"},
		{Name: "max_snapshots", Default: "20", Variable: "NETCOREDBG_MAX_SNAPSHOTS", Means: "the oldest give way"},
		{Name: "max_vars_per_snapshot", Default: "200", Variable: "NETCOREDBG_MAX_VARS_PER_SNAPSHOT",
			Means: "the rest are left out"},
		{Name: "max_output_bytes", Default: "10000000", Variable: "NETCOREDBG_MAX_OUTPUT_BYTES",
			Means: "the oldest lines give way"},
		{Name: "max_output_entry", Default: "100000", Variable: "NETCOREDBG_MAX_OUTPUT_ENTRY",
			Means: "a longer line is broken"},
		{Name: "stacktrace_delay_ms", Default: "0", Variable: "NETCOREDBG_STACKTRACE_DELAY_MS",
			Means: "a pause before `get_call_stack`, to probe an adapter's timing"},
	}},
	{Header: "[tests]", Keys: []Key{
		{Name: "run_settings", Example: `"ci.runsettings"`,
			Means: "for every project; without it, the file that the project names, or else the nearest `.runsettings`"},
		{Name: "hang_seconds", Default: "300", Means: "a host in which no test begins or ends for this long is killed"},
		{Name: "max_hosts", Default: "0", Means: "how many projects run side by side; 0 is one for each core"},
	}},
	{Header: "[coverage]", Keys: []Key{
		{Name: "off", Default: "false", Means: "tests run without probes; any change then affects every test that is built from it"},
	}},
	{Header: "[recorder]", Keys: []Key{
		{Name: "megabytes", Default: "256", Means: "the size of a recorded program's ring, from 4 to 2048; once it is full, the oldest events are dropped"},
	}},
	{Header: "[hot_reload]", Keys: []Key{
		{Name: "on_save", Default: "true", Means: "a change on disk is applied at once; without it, only by the command, a step or continuing"},
		{
			Name: "prepare", Default: "true", Variable: "FLIGHTDECK_HOT_RELOAD_PREPARE",
			Means: "the solution is compiled in the background after a launch, so that the first edit is quick",
		},
		{Name: "off", Default: "false", Means: "programs start as they would without Flightdeck, and take no edits"},
	}},
	{Header: "[library_source]", About: "Only your own file counts for these.", Keys: []Key{
		{Name: "download", Example: "true", Means: "whether symbols and source may be downloaded; without it, you are asked once"},
		{
			Name: "symbol_servers", Default: `["microsoft", "nuget"]`,
			Means: "addresses, folders, or these two names for the public servers",
		},
	}},
	{Header: "[services.adapters.lldb]", About: "The debug adapter of a launch.json type, here `lldb`.", Free: true,
		Keys: []Key{
			{Name: "command", Example: `["lldb-dap"]`,
				Means: "it speaks on standard input and output, or listens on `${socket}` or `${port}`"},
		}},
	{Header: "[agent]", Keys: []Key{
		{Name: "read_only", Default: "false", Means: "bars every change; a workspace can set it, never lift it"},
		{Name: "allowed_paths", Default: "[]", Variable: "NETCOREDBG_ALLOWED_PATHS",
			Means: "folders beside the workspace; the variable adds more, with commas. Only your own file counts"},
		{Name: "session_timeout_seconds", Default: "60", Variable: "NETCOREDBG_SESSION_TIMEOUT",
			Means: "when an idle agent loses the session. Only your own file counts"},
	}},
	{Header: "[agent.roslyn_mcp]", About: "For every Roslyn profile that leaves a key out.", Keys: []Key{
		{Name: "preset", Default: `"flow"`, Means: "the query: `flow`, `cause` or `structure`"},
		{Name: "max_nodes_per_query", Default: "40", Means: "the rest folds"},
		{Name: "max_recursion_depth", Default: "1", Means: "1 is the member alone, 2 opens its callees"},
		{Name: "declutter", Default: `"normal"`, Means: "`quiet`, `normal` or `off`"},
		{Name: "included_kinds", Example: `["entry", "call", "exit"]`, Means: "the kinds of node to show; without it, all"},
		{Name: "edge_kinds", Example: `["call", "loop"]`, Means: "the kinds of edge to show; without it, all"},
		{Name: "debounce_ms", Default: "0", Means: "the pause after an edit"},
		{Name: "timeout_ms", Default: "30000", Means: "for one query"},
		{Name: "allow_stale", Default: "true", Means: "after a time-out the last map stays, marked stale"},
	}},
	{Header: profiles, About: "A Roslyn profile. It takes the keys of `[agent.roslyn_mcp]` too.", Keys: []Key{
		{Name: "id", Example: `"Tiny"`, Means: "that of a built-in or earlier profile replaces it"},
	}},
	{Header: "[agent.roslyn_mcp.modes]", Keys: []Key{
		{Name: "auto_focus", Default: `"Flight"`, Means: "the profile of Auto-Focus"},
		{Name: "echelon", Default: `"Cruise"`, Means: "the profile of Echelon"},
		{Name: "combat", Default: `"DeepScan"`, Means: "the profile of Combat"},
		{Name: "combat_enter_ms", Default: "600", Means: "how long an error lasts, with no keystroke, before Combat"},
		{Name: "combat_leave_ms", Default: "2000", Means: "how long Combat outlasts the error"},
		{Name: "echelon_edits", Default: "3", Means: "so many edits enter Echelon"},
		{Name: "echelon_window_ms", Default: "1500", Means: "if they come within this time"},
		{Name: "echelon_idle_ms", Default: "3000", Means: "how long Echelon outlasts the last edit"},
		{Name: "min_dwell_ms", Default: "500", Means: "the least that an automatic mode lasts"},
	}},
	{Header: "[agent.roslyn_mcp.surfaces]", Keys: []Key{
		{Name: "mfd", Default: `"GlobalMap"`, Means: "the profile of the EFB"},
	}},
	{Header: "[agent.roslyn_mcp.ui_modes]", About: "Profiles that stand in for those of Auto-Focus and Echelon.", Keys: []Key{
		{Name: "debug", Example: `"Debug"`, Means: "while debugging"},
		{Name: "edit", Example: `"Flight"`, Means: "otherwise"},
	}},
}

const profiles = "[[agent.roslyn_mcp.profiles]]"

// template returns a settings file that changes nothing, and that shows every setting in a comment.
func template() string {
	var file strings.Builder
	file.WriteString("# Flightdeck's settings. Take the # from a line to use it.\n# A change applies when the file is saved.\n")
	for _, table := range Catalog {
		file.WriteString("\n")
		if table.About != "" {
			fmt.Fprintf(&file, "# %s\n", table.About)
		}
		// These tables may not be empty.
		if table.Header == profiles || table.Free && strings.Contains(table.Header, ".") {
			file.WriteString("# ")
		}
		file.WriteString(table.Header + "\n")
		for _, key := range table.Keys {
			fmt.Fprintf(&file, "# %s = %s  # %s\n", key.Name, cmp.Or(key.Default, key.Example), key.Means)
		}
	}
	return strings.ReplaceAll(file.String(), "`", "")
}
