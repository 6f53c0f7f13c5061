// Package hotreload keeps the running .NET programs up to date with their source, and says when they are not.
//
// Each program has two goroutines until it ends. One applies the changes on disk. The other prepares the compiler, and
// with a person at the windows, checks the unsaved edits after each pause in the typing.
package hotreload

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/hops"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/hypotheses"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/solution"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/reload"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system/launchjson"
	"flightdeck/manager/roslyn"
)

// key names the feature's alert, its activity, its problems and its settings.
const key = "hot_reload"

// Standing is how the running programs compare with their source. A later one outranks an earlier one.
type Standing int

// The standings.
const (
	// NoProgram means that none of the solution's .NET programs runs.
	NoProgram Standing = iota
	UpToDate
	// Unapplied means that there are edits, and that nothing is known against applying them.
	Unapplied
	// Broken means that the edited code does not compile.
	Broken
	// NeedsRestart means that an edit cannot be applied.
	NeedsRestart
	Applying
)

type options struct {
	OnSave  bool `toml:"on_save"`
	Prepare bool `toml:"prepare"`
	Off     bool `toml:"off"`
}

// Reloader publishes the standing of the program that is furthest from its source.
type Reloader struct {
	*host.Topic[Standing]

	host       *host.Host
	documents  *documents.Documents
	analysis   *language.Analysis
	debugger   *debug.Debugger
	runner     *run.Runner
	hops       *hops.Hops
	hypotheses *hypotheses.Hypotheses

	standing host.Publisher[Standing]
	sources  *reload.Sources
	options  atomic.Pointer[options]

	// publishing keeps the reports of the programs in order.
	publishing sync.Mutex

	mu       sync.Mutex
	programs []*program
}

// New has every .NET program of the solution start ready for edits. It must come after the features that give a launch
// woven assemblies.
func New(h *host.Host, documents *documents.Documents, solution *solution.Solution, analysis *language.Analysis,
	debugger *debug.Debugger, runner *run.Runner, hops *hops.Hops, hypotheses *hypotheses.Hypotheses,
) *Reloader {
	r := &Reloader{
		host: h, documents: documents, analysis: analysis, debugger: debugger, runner: runner, hops: hops, hypotheses: hypotheses,
	}
	r.Topic = &r.standing.Topic
	r.sources = reload.NewSources(func() []workspace.Project { return solution.Get().Projects }, func() {
		r.each(func(p *program) { p.diskChanged.Signal() })
	})
	h.OnClose(r.sources.Close)
	h.Settings.Apply(key, r.readSettings)
	runner.Amend(r.amend)
	debugger.BeforeMove(r.beforeMove)
	documents.Saved.SubscribeInline(func(file string) { r.each(func(p *program) { p.noteSave(file) }) })
	host.OnChange(h, documents.Topic, r.followBuffers)
	host.OnChange(h, analysis.Compiled, func(int) { r.each(func(p *program) { p.typed.Signal() }) })
	r.declareCommands()
	return r
}

func (r *Reloader) readSettings(layers settings.Layers) (err error) {
	file := struct {
		HotReload options `toml:"hot_reload"`
	}{options{OnSave: true, Prepare: true}}
	for _, layer := range layers {
		err = cmp.Or(err, layer.Decode(&file))
	}
	if prepare, err := strconv.ParseBool(settings.Override(key + ".prepare").Value); err == nil {
		file.HotReload.Prepare = prepare
	}
	r.options.Store(&file.HotReload)
	return err
}

func (r *Reloader) amend(life context.Context, launch *run.Launch) error {
	config := launch.Config
	isDotNet := launch.Plan != nil || launch.Kind == run.AsTest || config.Kind() == launchjson.DotNet
	if launch.Session() == nil || !isDotNet || config.Attaches() {
		return nil
	}
	started := reload.Launch{Config: config, Assembly: launch.Assembly(), Debugged: launch.Debug}
	if launch.Profile != nil {
		started.Project = r.host.Abs(launch.Profile.Project)
	}
	switch {
	case r.options.Load().Off:
		started.Unavailable = "Hot reload is switched off in the settings."
	case launch.Record:
		started.Unavailable = "A run that is recorded takes no edits, since its recording would not fit them."
	case launch.AppHost:
		started.Unavailable = "An app host describes its system only as it starts."
	case launch.Debug && !launch.UnderOwnDebugger():
		started.Unavailable = `Hot reload needs Flightdeck's own debugger, which debug.adapter = "` + debug.AdapterOwn + `" chooses.`
	}
	if engine := reload.Open(started, r.analysis.Client, r.sources); engine != nil {
		r.follow(life, newProgram(r, engine, launch))
	}
	return nil
}

// follow lists a program for as long as it runs.
func (r *Reloader) follow(life context.Context, p *program) {
	r.mu.Lock()
	r.programs = append(slices.Clip(r.programs), p)
	r.mu.Unlock()
	p.run.OnEnd(func(run.Outcome) {
		r.mu.Lock()
		r.programs = host.Without(r.programs, func(other *program) bool { return other == p })
		r.mu.Unlock()
		r.host.Alerts.Clear(p.alertKey())
		r.publish()
		closing := r.host.Go(func(context.Context) error { p.engine.Close(); return nil })
		if !closing {
			p.engine.Close()
		}
	})
	r.host.Go(func(context.Context) error { return p.followDisk(life) })
	r.host.Go(func(context.Context) error { return p.followTyping(life) })
}

func (r *Reloader) running() []*program {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.programs
}

func (r *Reloader) each(visit func(*program)) {
	for _, p := range r.running() {
		visit(p)
	}
}

func (r *Reloader) followBuffers([]documents.Document) {
	if len(r.running()) > 0 {
		r.publish()
	}
}

// beforeMove saves a stopped program's edits and applies them. If they cannot be applied, the old code runs on.
func (r *Reloader) beforeMove(ctx context.Context, session *debug.Session) {
	for _, p := range r.running() {
		if p.session != session {
			continue
		}
		if p.engine.Editable {
			for _, file := range p.unsaved() {
				_ = r.documents.Save(file) // a failure is on the alert line
			}
		}
		p.applyIfDue(ctx, true)
	}
}

// publish works out the standing, and marks each edit that cannot be applied.
func (r *Reloader) publish() {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	standing := NoProgram
	var marks []host.Diagnostic
	for _, p := range r.running() {
		own, obstacles := p.standing()
		standing = max(standing, own)
		for _, o := range host.Without(obstacles, roslyn.Obstacle.IsBuildError) {
			marks = append(marks, host.Diagnostic{
				ID: cmp.Or(o.ID, "reload"), Severity: host.SeverityWarning, Message: o.Message + " Ctrl+Shift+F5 restarts the program.",
				File: o.File, Line: o.Line, Column: o.Column, EndLine: o.EndLine, EndColumn: o.EndColumn,
			})
		}
	}
	if !slices.Equal(marks, r.host.Problems.From(key)) {
		r.host.Problems.Replace(key, marks)
	}
	if standing != r.Get() {
		r.standing.Set(standing)
	}
}
