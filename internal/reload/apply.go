package reload

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/manager/roslyn"
)

// Process is how a running program is reached.
type Process struct {
	Pid int
	// Call sends a request to Flightdeck's debug adapter. It is nil for a program without a debugger.
	Call func(ctx context.Context, command string, arguments, body any) error
	// Applied, if set, is told of an edit that is in, before a debugged program runs on.
	Applied func(Outcome)
}

// Outcome says what has become of the differences between a program and its source.
type Outcome struct {
	// Files are those that differ, or that differed until this edit was applied.
	Files []File
	// Members names the members whose code has changed.
	Members []string
	// Blocked says why nothing was applied. Warnings are about changes that show only after a restart.
	Blocked, Warnings []roslyn.Obstacle
	// OldCode names the running methods that could not move to their new code.
	OldCode []string
}

// File is a source file that an edit changes.
type File struct {
	Path, Text string
	// Built is its content when the program started.
	Built []byte
}

// DamageError says that an edit has failed halfway. The program must be ended.
type DamageError struct{ Reason string }

func (e *DamageError) Error() string { return e.Reason }

// running is the adapter's answer to flightdeck/beginEdit.
type running struct {
	Stopped    bool
	Statements []json.RawMessage
	Assemblies []string
}

// Changes compares the disk with the program, without the compiler. Untried says that some project's source has changed
// since the last Apply, and unapplied that the source of the program's own projects is not what the program runs.
func (p *Program) Changes(ctx context.Context) (untried, unapplied bool) {
	select {
	case <-p.recorded:
	case <-ctx.Done():
		return false, false
	}
	now := p.sources.scan(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(differences(p.tried, now)) > 0, slices.ContainsFunc(differences(p.applied, now), p.Owns)
}

// Prepare does ahead of time what would slow the first edit. An Apply cancels it.
func (p *Program) Prepare(ctx context.Context, process Process) error {
	return p.inBackground(ctx, func(ctx context.Context) error {
		if p.unavailable != "" || p.request.Edited {
			return nil
		}
		if _, err := p.compiler.CatchUp(ctx); err != nil {
			return err
		}
		request := p.ask(p.sources.scan(ctx))
		var program running
		if process.Call != nil { // the debugger's first look at the stacks is slow too
			_ = process.Call(ctx, "flightdeck/beginEdit", struct{}{}, &program)
		}
		request.Statements = program.Statements
		return errors.Join(p.compiler.PrepareEdits(ctx, request), p.agent.install(ctx))
	})
}

// Try says what would keep the edits so far from being applied, including the unsaved ones. An Apply cancels it.
func (p *Program) Try(ctx context.Context, process Process) (outcome Outcome, err error) {
	err = p.inBackground(ctx, func(ctx context.Context) error {
		now := p.sources.scan(ctx)
		outcome.Blocked = p.needsBuild(now)
		if p.unavailable != "" || len(outcome.Blocked) > 0 {
			return nil
		}
		request := p.ask(now)
		request.Trial = true
		if process.Call != nil {
			var program running
			if err := process.Call(ctx, "flightdeck/beginEdit", map[string]bool{"only_if_stopped": true}, &program); err != nil {
				return err
			}
			request.Statements = program.Statements
		}
		edit, err := p.compiler.CompileEdit(ctx, request)
		outcome = p.outcomeOf(edit)
		return err
	})
	return outcome, err
}

func (p *Program) inBackground(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	if err := p.take(ctx); err != nil {
		return err
	}
	defer p.release()
	p.mu.Lock()
	p.yield = cancel
	p.mu.Unlock()
	return work(roslyn.Fresh(ctx))
}

// Apply brings the program up to date with the files on disk, wholly or not at all. An error other than a DamageError
// leaves the program as it was.
func (p *Program) Apply(ctx context.Context, process Process) (Outcome, error) {
	ctx, cancel := context.WithCancel(roslyn.Fresh(ctx))
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	p.mu.Lock()
	p.yield()
	p.mu.Unlock()
	if err := p.take(ctx); err != nil {
		return Outcome{}, err
	}
	defer p.release()

	now := p.sources.scan(ctx)
	outcome := Outcome{Blocked: p.needsBuild(now)}
	var err error
	if p.unavailable == "" && len(outcome.Blocked) == 0 {
		outcome, err = p.apply(ctx, process, now)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		p.tried = now
	}
	if err == nil && len(outcome.Blocked) == 0 {
		p.applied = now
	}
	return outcome, err
}

// needsBuild lists the changes that the compiler need not be asked about, since no delta can carry them.
func (p *Program) needsBuild(now snapshot) (blocked []roslyn.Obstacle) {
	for _, file := range differences(p.applied, now) {
		obstacle := roslyn.Obstacle{File: file, Line: 1, Column: 1, Message: p.unavailable}
		if obstacle.Message == "" && hasKind(file, builtKinds) {
			obstacle.Message = "A change to a " + filepath.Ext(file) + " file needs a build."
		}
		if obstacle.Message != "" && p.Owns(file) {
			blocked = append(blocked, obstacle)
		}
	}
	return blocked
}

func (p *Program) apply(ctx context.Context, process Process, now snapshot) (Outcome, error) {
	// The server may take long to load, and the program need not be held for that. Once loaded, it looks at the disk while
	// the adapter looks at the stacks.
	if p.asked {
		p.running.Go(func() { _, _ = p.compiler.CatchUp(ctx) }) // the request that follows waits for this, or does it again
	} else if _, err := p.compiler.CatchUp(ctx); err != nil {
		return Outcome{}, err
	}
	var program running
	sure := context.WithoutCancel(ctx) // for the steps that must not be left half done
	if process.Call != nil {
		if err := process.Call(sure, "flightdeck/beginEdit", map[string]bool{"hold": true}, &program); err != nil {
			return Outcome{}, err
		}
	}
	edit, outcome, err := p.compileAndDeliver(ctx, process, program, now)
	if process.Call != nil {
		_ = process.Call(sure, "flightdeck/endEdit", struct{}{}, nil) // it fails only when the session has ended
		if err == nil && len(edit.Updates) > 0 {
			p.notifyHandlers(ctx, process.Pid, edit.Updates, program.Stopped)
		}
	}
	return outcome, err
}

func (p *Program) compileAndDeliver(
	ctx context.Context, process Process, program running, now snapshot,
) (edit roslyn.CompiledEdit, outcome Outcome, err error) {
	if err := p.adopt(program.Assemblies); err != nil {
		return edit, outcome, err
	}
	if !p.asked { // files may have changed while the server was loading, and the first request must bring their originals
		now = p.sources.scan(ctx)
	}
	request := p.ask(now)
	request.Statements = program.Statements
	edit, err = p.compiler.CompileEdit(ctx, request)
	if err == nil && !program.Stopped && len(request.Statements) > 0 && slices.ContainsFunc(edit.Blocked, isRudeEdit) {
		// The statements that a running program happens to be in must not decide. Those frames end in their old code.
		request.Statements = nil
		edit, err = p.compiler.CompileEdit(ctx, request)
	}
	outcome = p.outcomeOf(edit)
	if err != nil || len(edit.Blocked) > 0 || len(edit.Files)+len(edit.Updates) == 0 {
		return edit, outcome, err
	}
	ctx = context.WithoutCancel(ctx)
	outcome.OldCode, err = p.deliver(ctx, process, edit)
	if err != nil {
		return edit, outcome, err
	}
	p.request.Edited = true
	if err := p.compiler.CommitEdit(ctx, p.request.Program); err != nil {
		p.unavailable = "The analysis has lost track of the program's edits."
	}
	if process.Applied != nil {
		process.Applied(outcome)
	}
	return edit, outcome, nil
}

func isRudeEdit(obstacle roslyn.Obstacle) bool { return strings.HasPrefix(obstacle.ID, "ENC") }

func (p *Program) deliver(ctx context.Context, process Process, edit roslyn.CompiledEdit) (oldCode []string, err error) {
	if process.Call == nil {
		if len(edit.Updates) == 0 {
			return nil, nil
		}
		return nil, p.agent.apply(p.ctx, process.Pid, edit.Updates)
	}
	files := []string{}
	for _, file := range edit.Files {
		files = append(files, file.File)
	}
	var answer struct {
		OldCode []string `json:"old_code"`
		Damage  string
	}
	err = process.Call(ctx, "flightdeck/applyEdit", map[string]any{"updates": edit.Updates, "files": files}, &answer)
	if answer.Damage != "" {
		err = errors.Join(err, &DamageError{answer.Damage})
	}
	return answer.OldCode, err
}

// notifyHandlers has the agent call the update handlers, and waits a moment for that unless the program is stopped.
// A program whose diagnostic endpoint is switched off goes without.
func (p *Program) notifyHandlers(ctx context.Context, pid int, updates []roslyn.ModuleUpdate, stopped bool) {
	number, err := p.agent.post(ctx, updates, true)
	if err != nil {
		return
	}
	done := make(chan struct{})
	p.running.Go(func() {
		defer close(done)
		_ = p.agent.await(p.ctx, pid, number)
	})
	if !stopped {
		ctx, cancel := context.WithTimeout(ctx, handlersPatience)
		defer cancel()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// ask words a request to the compiler.
func (p *Program) ask(now snapshot) roslyn.EditRequest {
	p.asked = true
	request := p.request
	for _, file := range differences(p.built, now) {
		if content, existed := p.built.content(file); existed && hasKind(file, compiledKinds) {
			request.Originals = append(request.Originals, roslyn.OriginalFile{File: file, Content: append([]byte{}, content...)})
		}
	}
	return request
}

func (p *Program) outcomeOf(edit roslyn.CompiledEdit) Outcome {
	slices.Sort(edit.Members)
	outcome := Outcome{Members: slices.Compact(edit.Members), Blocked: slices.Compact(edit.Blocked), Warnings: edit.Warnings}
	for _, file := range edit.Files {
		built, _ := p.built.content(file.File)
		outcome.Files = append(outcome.Files, File{file.File, file.Text, built})
	}
	return outcome
}
