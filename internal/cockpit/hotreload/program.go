package hotreload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/language"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/reload"
	"flightdeck/internal/store"
	"flightdeck/internal/text"
	"flightdeck/manager/roslyn"
)

// prepareDelay keeps the compiler from competing with the program's start, and spares it a program that soon ends.
const prepareDelay = 2 * time.Second

// program is a running program, and what is known of its edits.
type program struct {
	reloader *Reloader
	engine   *reload.Program
	run      *run.Run
	session  *debug.Session
	// service is its name among the services, and title its name for the person.
	service, title string
	debugged       bool

	diskChanged, typed host.Wakeup
	// applying is held for each edit, so that their reports come in order.
	applying sync.Mutex

	mu   sync.Mutex
	busy bool
	// due says that a file outside the watched folders may have changed.
	due bool
	// unapplied says that the files on disk differ from the program.
	unapplied bool
	// blocked and warnings are from the last check or edit.
	blocked, warnings []roslyn.Obstacle
	// unreported sums up the edits since the command last answered.
	unreported reload.Outcome
}

func newProgram(r *Reloader, engine *reload.Program, launch *run.Launch) *program {
	return &program{
		reloader: r, engine: engine, run: launch.Run, session: launch.Session(), debugged: launch.Debug,
		service: launch.Name, title: cmp.Or(launch.Title, launch.Name, "The program"),
		diskChanged: host.NewWakeup(), typed: host.NewWakeup(),
	}
}

func (p *program) alertKey() string { return key + ":" + p.session.Service }

func (p *program) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.reloader.publish()
}

func (p *program) standing() (Standing, []roslyn.Obstacle) {
	unsaved := len(p.unsaved()) > 0
	p.mu.Lock()
	defer p.mu.Unlock()
	obstacles := slices.Concat(p.blocked, p.warnings)
	switch {
	case p.busy:
		return Applying, obstacles
	case slices.ContainsFunc(p.blocked, roslyn.Obstacle.IsBuildError):
		return Broken, obstacles
	case len(p.blocked) > 0:
		return NeedsRestart, obstacles
	case unsaved || p.unapplied:
		return Unapplied, obstacles
	}
	return UpToDate, obstacles
}

// unsaved lists the program's files whose buffers have unsaved changes.
func (p *program) unsaved() (files []string) {
	for _, document := range p.reloader.documents.Get() {
		if document.Dirty && p.engine.Owns(document.File) {
			files = append(files, document.File)
		}
	}
	return files
}

func (p *program) noteSave(file string) {
	if language.CanAnalyse(file) && !p.engine.Owns(file) { // it may be linked into one of the program's projects
		p.mu.Lock()
		p.due = true
		p.mu.Unlock()
	}
	p.diskChanged.Signal()
}

func (p *program) awaitLaunch(ctx context.Context) error {
	_, err := p.run.Wait(ctx, func(state run.State) bool { return state.Launched || state.Over })
	return err
}

func (p *program) followDisk(life context.Context) error {
	if err := p.awaitLaunch(life); err != nil {
		return err
	}
	p.reloader.publish()
	for p.diskChanged.Wait(life, host.Never) {
		if p.reloader.options.Load().OnSave {
			p.applyIfDue(life, false)
			continue
		}
		_, unapplied := p.engine.Changes(life)
		p.update(func() { p.unapplied = unapplied })
	}
	return nil
}

func (p *program) followTyping(life context.Context) error {
	if err := p.awaitLaunch(life); err != nil {
		return err
	}
	host.Sleep(life, prepareDelay)
	if p.reloader.options.Load().Prepare {
		_ = p.engine.Prepare(life, p.process()) // the first edit meets the same fault, and reports it
	}
	for p.reloader.host.GUI && p.typed.Wait(life, host.Never) {
		if standing, _ := p.standing(); standing != UpToDate {
			p.check(life)
		}
	}
	return nil
}

// check finds what would block the edits so far. An edit that is being applied meanwhile knows better.
func (p *program) check(ctx context.Context) {
	outcome, err := p.engine.Try(ctx, p.process())
	if err == nil && p.applying.TryLock() {
		defer p.applying.Unlock()
		p.update(func() { p.blocked = outcome.Blocked })
		if len(outcome.Blocked) == 0 {
			p.reloader.host.Alerts.Clear(p.alertKey())
		}
	}
}

func (p *program) process() reload.Process {
	state := p.session.Get()
	process := reload.Process{Pid: cmp.Or(p.run.Get().Pid, state.Pid), Stopped: state.Stop != nil, Applied: p.rebase}
	if p.debugged {
		process.Call = func(ctx context.Context, command string, arguments, body any) error {
			client, err := p.session.Client()
			if err != nil {
				return err
			}
			return client.Call(ctx, command, arguments, body)
		}
	}
	return process
}

// applyIfDue applies the files on disk if they have changed. Before a move it also tries an edit again that the
// statements of an earlier stop may have blocked.
func (p *program) applyIfDue(ctx context.Context, beforeMove bool) {
	p.applying.Lock()
	defer p.applying.Unlock()
	untried, unapplied := p.engine.Changes(ctx)
	p.mu.Lock()
	elsewhere := p.due
	due := elsewhere || untried || beforeMove && unapplied && !slices.ContainsFunc(p.blocked, roslyn.Obstacle.IsBuildError)
	p.mu.Unlock()
	if due {
		p.applyLocked(ctx, elsewhere)
	}
}

// apply brings the program up to date with the files on disk.
func (p *program) apply(ctx context.Context) reload.Outcome {
	p.applying.Lock()
	defer p.applying.Unlock()
	return p.applyLocked(ctx, true)
}

func (p *program) applyLocked(ctx context.Context, thorough bool) reload.Outcome {
	h := p.reloader.host
	p.update(func() { p.busy, p.due = true, false })
	err := p.awaitLaunch(ctx)
	var outcome reload.Outcome
	if err == nil {
		outcome, err = p.engine.Apply(ctx, p.process(), thorough)
	}
	if err != nil {
		outcome = reload.Outcome{Blocked: []roslyn.Obstacle{{Message: sentence(err.Error())}}}
	}
	_, unapplied := p.engine.Changes(context.WithoutCancel(ctx))
	cancelled := errors.Is(err, context.Canceled)
	p.update(func() {
		p.busy, p.unapplied = false, unapplied
		if !cancelled {
			p.blocked = outcome.Blocked
		}
		if len(outcome.Blocked) == 0 && len(outcome.Files) > 0 {
			members := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.unreported.Members, outcome.Members))))
			p.warnings = outcome.Warnings
			p.unreported = reload.Outcome{Members: members, Warnings: outcome.Warnings, OldCode: outcome.OldCode}
		}
	})
	if damage, damaged := errors.AsType[*reload.DamageError](err); damaged {
		h.Alerts.Flash(host.Alert{Key: key, Level: host.LevelFailure, Text: p.title + " was ended, since it had only a part of an edit. " + damage.Reason})
		h.Go(p.run.Stop)
	} else if !cancelled && !p.run.Get().Over {
		p.report(outcome)
	}
	return outcome
}

func sentence(message string) string {
	return strings.ToUpper(message[:min(1, len(message))]) + strings.TrimSuffix(message[min(1, len(message)):], ".") + "."
}

// rebase tells the features that hold the lines of the program's build what the program now runs.
func (p *program) rebase(outcome reload.Outcome) {
	texts, moves := map[string]string{}, map[string]text.Change{}
	for _, file := range outcome.Files {
		texts[file.Path] = file.Text
		if p.engine.Woven && file.Built != nil {
			moves[file.Path] = changeSince(file.Built, file.Text)
		}
		if file.Before != nil {
			p.reloader.hypotheses.FollowHotReload(file.Path, changeSince(file.Before, file.Text))
		}
	}
	if p.engine.Woven && p.service != "" {
		p.reloader.hops.NoteEdit(p.service, outcome.Members, moves)
	}
	if p.debugged {
		p.reloader.host.Alerts.Notify(p.session.Rebase(p.reloader.host.Context(), texts))
	}
}

func changeSince(content []byte, now string) text.Change {
	return text.ChangeBetween(text.New(string(store.DecodeText(content))), text.New(now))
}

func (p *program) report(outcome reload.Outcome) {
	h := p.reloader.host
	alert := host.Alert{Key: p.alertKey(), Level: host.LevelInfo, Text: p.describe(outcome)}
	switch {
	case len(outcome.Blocked) > 0:
		first := outcome.Blocked[0]
		alert.Level, alert.File, alert.Line = host.LevelCaution, first.File, first.Line
		if !first.IsBuildError() {
			alert.Choices = []host.Choice{{Label: "Restart", Run: p.restart}}
		}
		h.Alerts.Raise(alert)
	case len(outcome.Files) == 0:
		h.Alerts.Clear(alert.Key)
	default:
		p.session.Output.Append(host.CategoryRun, alert.Text+"\n")
		h.Alerts.Flash(alert)
	}
}

// describe words an outcome for the person or an agent.
func (p *program) describe(outcome reload.Outcome) string {
	const listed = 3
	switch members := outcome.Members; {
	case len(outcome.Blocked) > 0:
		return p.title + " still runs its old code. " + outcome.Blocked[0].Message
	case len(members) == 0:
		return p.title + " is up to date."
	case len(members) > listed:
		outcome.Members = []string{fmt.Sprint(len(members), " members")}
	}
	words := fmt.Sprintf("%s runs the new code of %s.", p.title, strings.Join(outcome.Members, ", "))
	if len(outcome.OldCode) > 0 {
		words += " The running call of " + strings.Join(outcome.OldCode, ", ") + " ends in its old code."
	}
	if len(outcome.Warnings) > 0 {
		words += " " + outcome.Warnings[0].Message
	}
	return words
}

func (p *program) restart() error {
	p.reloader.debugger.Focus(p.session)
	_, err := p.reloader.runner.RestartCommand().Run(p.reloader.host.Context(), host.Call{}, run.RestartArguments{})
	return err
}

// takeUnreported gives the edits since the last call.
func (p *program) takeUnreported() (edits reload.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edits, p.unreported = p.unreported, reload.Outcome{}
	return edits
}
