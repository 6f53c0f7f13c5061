// Package libraries gets the source of libraries for the debugger and for Go to Definition. It asks the person once
// before the first download, and keeps the answer in the user's settings.
package libraries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet/librarysource"
	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
)

const (
	table       = "library_source"
	questionKey = "library-source"
)

var errNotAllowed = errors.New("downloads are off until `download = true` is under [library_source] in your settings")

// answer is what the person has said about downloads.
type answer int

const (
	unanswered answer = iota
	allowed
	declined
)

// Libraries gets library source within what the person allows.
type Libraries struct {
	host    *host.Host
	answer  host.Publisher[answer]
	servers host.Publisher[[]string]
}

// New follows the settings. It downloads nothing.
func New(h *host.Host) *Libraries {
	l := &Libraries{host: h}
	l.servers.Set(librarysource.DefaultServers())
	h.Settings.Apply(table, l.readSettings)
	return l
}

// readSettings reads only the user's own settings file, because a workspace must not choose which servers this machine contacts.
func (l *Libraries) readSettings(layers settings.Layers) error {
	var file struct {
		Table struct {
			Download *bool     `toml:"download"`
			Servers  *[]string `toml:"symbol_servers"`
		} `toml:"library_source"`
	}
	for _, layer := range layers.User() {
		if err := layer.Decode(&file); err != nil {
			return err
		}
	}
	servers := librarysource.DefaultServers()
	if file.Table.Servers != nil {
		servers = nil
		for _, server := range *file.Table.Servers {
			servers = append(servers, store.ExpandHome(server))
		}
	}
	l.servers.Set(servers)
	if file.Table.Download == nil {
		l.answer.Set(unanswered)
	} else {
		l.settle(*file.Table.Download)
	}
	return nil
}

func (l *Libraries) settle(download bool) {
	l.answer.Set(map[bool]answer{true: allowed, false: declined}[download])
	l.host.Alerts.Clear(questionKey)
}

// remember applies an answer, and writes it to the user's settings.
func (l *Libraries) remember(download bool) error {
	defer l.settle(download) // even if it cannot be saved
	return settings.SetForUser([]string{table, "download"}, strconv.FormatBool(download))
}

// allow asks the question if it has not been answered. It waits for the answer only if a person is there to give it.
func (l *Libraries) allow(ctx context.Context, server string) error {
	if l.answer.Get() == unanswered {
		l.host.Alerts.Raise(host.Alert{
			Key: questionKey, Level: host.LevelCaution,
			Text: fmt.Sprintf("Download library source from %s, and from other hosts that libraries name? No "+
				"credentials are sent.", server),
			Choices: []host.Choice{
				{Label: "Download", Run: func() error { return l.remember(true) }},
				{Label: "Never", Run: func() error { return l.remember(false) }},
			},
		})
	}
	given, err := l.answer.Wait(ctx, func(given answer) bool { return given != unanswered || !l.host.GUI })
	if given != unanswered { // the answer may have come while the question was being raised
		l.host.Alerts.Clear(questionKey)
	}
	if err == nil && given != allowed {
		return errNotAllowed
	}
	return err
}

// Servers lists the symbol servers in force.
func (l *Libraries) Servers() []string { return l.servers.Get() }

// Allowed reports whether the person has allowed downloads.
func (l *Libraries) Allowed() bool { return l.answer.Get() == allowed }

// Fetch puts a needed file into the cache, and shows an activity while it works.
func (l *Libraries) Fetch(ctx context.Context, need librarysource.Need) error {
	task := "library-source:" + need.ID + need.Name
	defer l.host.Activity.Progress(task, "")
	if need.Kind == librarysource.Decompiled {
		l.host.Activity.Progress(task, "Decompiling a library")
	}
	return librarysource.Fetcher{Servers: l.Servers(), Allow: func(ctx context.Context, server string) error {
		err := l.allow(ctx, server)
		if err == nil {
			l.host.Activity.Progress(task, "Downloading "+need.Name)
		}
		return err
	}}.Fetch(ctx, need)
}

// ReportNoSource tells the person why a library or one of its symbols has no source.
func (l *Libraries) ReportNoSource(name, reason string) {
	l.host.Alerts.Inform(fmt.Sprintf("There is no source for %s: %s.", name, reason))
}

// ForAdapter gives the launch argument that tells our .NET adapter what it may ask for, and the callbacks that answer its
// requests.
func (l *Libraries) ForAdapter() (argument map[string]bool, answers *dap.Libraries) {
	given := l.answer.Get()
	argument = map[string]bool{
		"download":  given == allowed || (given == unanswered && l.host.GUI),
		"asksFirst": !l.Allowed(),
		"decompile": librarysource.Decompiler() != "",
	}
	return argument, &dap.Libraries{NoSource: l.ReportNoSource,
		Fetch: func(ctx context.Context, description json.RawMessage) error {
			var need librarysource.Need
			if err := json.Unmarshal(description, &need); err != nil {
				return err
			}
			return l.Fetch(ctx, need)
		}}
}
