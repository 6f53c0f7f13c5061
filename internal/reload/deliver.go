package reload

import (
	"context"
	"errors"

	"flightdeck/manager/roslyn"
)

// commit puts an edit into the program, unless it is blocked or empty. Once begun, it cannot be cancelled.
func (p *Program) commit(ctx context.Context, process Process, edit roslyn.CompiledEdit) (outcome Outcome, err error) {
	outcome = p.outcomeOf(edit)
	if len(edit.Blocked) > 0 || len(edit.Files)+len(edit.Updates) == 0 {
		return outcome, nil
	}
	ctx = context.WithoutCancel(ctx)
	outcome.OldCode, err = p.deliver(ctx, process, edit)
	if err != nil {
		return outcome, err
	}
	p.request.Edited = true
	if err := p.compiler.CommitEdit(ctx, p.request.Program); err != nil {
		p.unavailable = "The analysis has lost track of the program's edits."
	}
	if process.Applied != nil {
		process.Applied(outcome)
	}
	return outcome, nil
}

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
