package reload

import (
	"context"
	"errors"

	"flightdeck/manager/roslyn"
)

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
			_ = process.Call(ctx, "flightdeck/beginEdit", map[string]bool{"rehearse": true}, &program)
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
