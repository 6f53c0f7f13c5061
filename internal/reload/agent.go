package reload

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"flightdeck/internal/dotnet/diagnosticport"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/tracing/tracer"
	"flightdeck/manager/roslyn"
)

const (
	// handlersPatience bounds the wait for the update handlers of a debugged program, which may stop at a breakpoint first.
	handlersPatience = 2 * time.Second
	// applyPatience is far longer than a program without a debugger needs for an edit.
	applyPatience = 30 * time.Second
	// startPatience is how long a program that has just started may take to open its diagnostic endpoint.
	startPatience = 3 * time.Second
	pollEvery     = 10 * time.Millisecond
)

// agent reaches the assembly that takes edits inside the program. Nothing of it is in the program before the first edit,
// and it listens nowhere: the runtime is asked to call it, and it then reads the numbered files in its own private folder.
// Its side of this is internal/tracing/tracer/dotnet/Reload/Inbox.cs.
type agent struct {
	// temporary is where the program's runtime puts its diagnostic endpoint.
	temporary string
	folder    string
	assembly  string // set by the first post
	posted    int
}

// apply has the agent apply an edit and call the update handlers.
func (a *agent) apply(ctx context.Context, pid int, updates []roslyn.ModuleUpdate) error {
	number, err := a.post(ctx, updates, false)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, applyPatience)
	defer cancel()
	err = a.await(ctx, pid, number)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &DamageError{fmt.Sprintf("The program has not finished taking the edit in %v.", applyPatience)}
	case err != nil:
		a.posted--
		return errors.Join(err, os.Remove(a.file(number, "edit")))
	}
	if reason, err := os.ReadFile(a.file(number, "damage")); err == nil {
		return &DamageError{"The runtime refused the edit. " + string(reason)}
	}
	if reason, err := os.ReadFile(a.file(number, "refusal")); err == nil {
		return errors.New(string(reason))
	}
	return nil
}

func (a *agent) file(number int, extension string) string {
	return filepath.Join(a.folder, fmt.Sprintf("%d.%s", number, extension))
}

// post leaves an edit for the agent. With applied, the debugger has applied it, and only the handlers are left.
func (a *agent) post(ctx context.Context, updates []roslyn.ModuleUpdate, applied bool) (number int, err error) {
	if err := a.install(ctx); err != nil {
		return 0, err
	}
	var edit bytes.Buffer
	write := func(values ...any) {
		for _, value := range values {
			_ = binary.Write(&edit, binary.LittleEndian, value) // fails only for a value of no fixed size
		}
	}
	write(applied, int32(len(updates)))
	for _, u := range updates {
		write([]byte(u.Module), u.OriginalSize, int32(len(u.Metadata)), u.Metadata, int32(len(u.Code)), u.Code,
			int32(len(u.PDB)), u.PDB, int32(len(u.Types)), u.Types)
	}
	// The agent may be reading the folder, so the file appears whole. It need not outlast a crash.
	draft := a.file(0, "draft")
	if err := os.WriteFile(draft, edit.Bytes(), 0o600); err != nil {
		return 0, err
	}
	if err := robustio.Rename(draft, a.file(a.posted+1, "edit")); err != nil {
		return 0, err
	}
	a.posted++
	return a.posted, nil
}

func (a *agent) install(ctx context.Context) error {
	if a.assembly != "" {
		return nil
	}
	compiled, err := tracer.ReloadAgent(ctx)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(compiled)
	if err != nil {
		return err
	}
	assembly := filepath.Join(a.folder, filepath.Base(compiled))
	if err := store.Write(assembly, content); err != nil {
		return err
	}
	a.assembly = assembly
	return nil
}

// await has the runtime call the agent, and waits until the agent has dealt with an edit.
func (a *agent) await(ctx context.Context, pid, number int) error {
	giveUp := time.Now().Add(startPatience)
	err := a.call(ctx, pid)
	for errors.Is(err, diagnosticport.ErrNoEndpoint) && time.Now().Before(giveUp) && pause(ctx) == nil {
		err = a.call(ctx, pid)
	}
	// A runtime that is still starting answers at once, and calls the agent later.
	for err == nil {
		if _, err := os.Stat(a.file(number, "edit")); err != nil {
			return nil //nolint:nilerr // the agent deletes the file when it is done
		}
		err = pause(ctx)
	}
	return err
}

// call reaches the process, or else the first .NET process that it has started, as a launcher script does.
func (a *agent) call(ctx context.Context, pid int) error {
	err := diagnosticport.CallStartupHook(ctx, a.temporary, pid, a.assembly)
	if errors.Is(err, diagnosticport.ErrNoEndpoint) {
		for _, child := range proc.Descendants(pid) {
			if err := diagnosticport.CallStartupHook(ctx, a.temporary, child.Pid, a.assembly); !errors.Is(err, diagnosticport.ErrNoEndpoint) {
				return err
			}
		}
	}
	return err
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(pollEvery):
	case <-ctx.Done():
	}
	return ctx.Err()
}
