package reload

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"flightdeck/internal/dotnet/workspace"
	"flightdeck/manager/roslyn"
)

// Process is how a running program is reached.
type Process struct {
	Pid int
	// Stopped says that the program is known to be paused.
	Stopped bool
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
	// Built is its content when the program started, and Before its content until this edit.
	Built, Before []byte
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

// Apply brings the program up to date with the files on disk, wholly or not at all. An error other than a DamageError
// leaves the program as it was. With thorough, it also looks for changes in the files that Sources does not follow.
func (p *Program) Apply(ctx context.Context, process Process, thorough bool) (Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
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
		if thorough || !p.asked || slices.ContainsFunc(differences(p.tried, now), p.reshapes(now)) {
			// The server may take long to load, and the program is not held for that.
			_, err = p.compiler.CatchUp(roslyn.Fresh(ctx))
			now = p.sources.scan(ctx)
		}
		if err == nil {
			outcome, err = p.apply(ctx, process, now)
		}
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

// reshapes gives a test for the changed files that may change which files a project has.
func (p *Program) reshapes(now snapshot) func(file string) bool {
	return func(file string) bool {
		_, was := p.tried.content(file)
		_, is := now.content(file)
		return was != is || workspace.IsProject(file)
	}
}

func (p *Program) apply(ctx context.Context, process Process, now snapshot) (Outcome, error) {
	request := p.ask(now)
	request.Written = differences(p.tried, now)
	if process.Call == nil {
		edit, err := p.compiler.CompileEdit(ctx, request)
		if err != nil {
			return Outcome{}, err
		}
		return p.commit(ctx, process, edit)
	}
	edit, stopped, err := p.holdAndCompile(ctx, process, request)
	var outcome Outcome
	if err == nil {
		outcome, err = p.commit(ctx, process, edit)
	}
	_ = process.Call(context.WithoutCancel(ctx), "flightdeck/endEdit", struct{}{}, nil) // it fails only when the session has ended
	if err == nil && len(edit.Updates) > 0 {
		p.notifyHandlers(ctx, process.Pid, edit.Updates, stopped)
	}
	return outcome, err
}

// holdAndCompile has the adapter hold the program, and compiles the edit for the statements that are then running.
// Most edits of a running program touch none of those, so the compiler starts without waiting to hear of them.
func (p *Program) holdAndCompile(
	ctx context.Context, process Process, request roslyn.EditRequest,
) (edit roslyn.CompiledEdit, stopped bool, err error) {
	var early sync.WaitGroup
	var compileErr error
	if !process.Stopped {
		early.Go(func() { edit, compileErr = p.compiler.CompileEdit(ctx, request) })
	}
	var program running
	err = process.Call(context.WithoutCancel(ctx), "flightdeck/beginEdit", map[string]bool{"hold": true}, &program)
	early.Wait()
	if err := cmp.Or(err, compileErr, p.adopt(program.Assemblies)); err != nil {
		return edit, false, err
	}
	if !process.Stopped && len(request.Assemblies) == len(p.request.Assemblies) && !program.runsIn(edit.Files) {
		return edit, program.Stopped, nil
	}
	request.Assemblies, request.Statements = p.request.Assemblies, program.Statements
	edit, err = p.compiler.CompileEdit(ctx, request)
	if err == nil && !program.Stopped && slices.ContainsFunc(edit.Blocked, roslyn.Obstacle.IsRudeEdit) {
		// The statements that a running program happens to be in must not decide. Those frames end in their old code.
		request.Statements = nil
		edit, err = p.compiler.CompileEdit(ctx, request)
	}
	return edit, program.Stopped, err
}

func (r running) runsIn(files []roslyn.EditedFile) bool {
	return slices.ContainsFunc(r.Statements, func(described json.RawMessage) bool {
		var statement struct{ File string }
		_ = json.Unmarshal(described, &statement) // it has been read as JSON once already
		return slices.ContainsFunc(files, func(file roslyn.EditedFile) bool { return file.File == statement.File })
	})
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
		before, _ := p.applied.content(file.File)
		outcome.Files = append(outcome.Files, File{file.File, file.Text, built, before})
	}
	return outcome
}
