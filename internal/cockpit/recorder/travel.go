package recorder

import (
	"context"
	"io"
	"strings"

	"flightdeck/dap"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/recording"
	"flightdeck/internal/replay"
)

// sessionOf gives the session that shows a take or its program now, or nil.
func (r *Recorder) sessionOf(take *Take) *debug.Session {
	if take.session != nil && take.Live() && take.session.Get().Active() {
		return take.session
	} else if r.replayed.Load() == take && r.debugger.Replay().Get().Active() {
		return r.debugger.Replay()
	}
	return nil
}

// travel makes a move in the session that shows a take, and returns at the stop that follows. A running program is
// paused first, since its past is shown in its place.
func (r *Recorder) travel(ctx context.Context, session *debug.Session, move func(*dap.Session, int) error) error {
	if session.Get().Phase == dap.Running {
		if err := session.Pause(ctx, 0); err != nil {
			return err
		}
	}
	if _, err := session.AwaitStop(ctx); err != nil {
		return err
	}
	if err := session.Move(ctx, 0, func(client *dap.Session, _ context.Context, thread int) error { return move(client, thread) }); err != nil {
		return err
	}
	state, err := r.arrive(ctx, session)
	if err == nil && state.Moment() != "" && state.Stop.Reason != dap.ReasonException && state.Stop.Text != "" {
		r.host.Alerts.Inform(state.Stop.Text)
	}
	return err
}

// replay shows a moment of a take in the session for replays, or with "" its last.
func (r *Recorder) replay(ctx context.Context, take *Take, moment string) error {
	read, err := take.Recording()
	if err != nil {
		return err
	}
	r.opening.Lock()
	defer r.opening.Unlock()
	session := r.debugger.Replay()
	reservation := session.Reserve()
	r.replayed.Store(take)
	err = reservation.Start(ctx, debug.Debuggee{
		Title: take.Title, Type: "coreclr", Attach: true,
		Connect: func(context.Context) (io.ReadWriteCloser, error) { return replay.Alone(take.Take, moment), nil },
	})
	if err != nil || !r.host.Go(func(ctx context.Context) error { return r.endReplay(ctx, session, reservation) }) {
		reservation.Release()
		return err
	}
	r.host.Alerts.Clear(AlertKey)
	if notes := r.Notes(read); len(notes) > 0 {
		r.host.Alerts.Flash(host.Alert{Key: AlertKey, Level: host.LevelCaution, Text: strings.Join(notes, " ")})
	}
	_, err = r.arrive(ctx, session)
	return err
}

// arrive waits for a session's stop, and returns once the debugger as a whole shows it.
func (r *Recorder) arrive(ctx context.Context, session *debug.Session) (debug.State, error) {
	state, err := session.AwaitStop(ctx)
	if state.Stop != nil {
		r.debugger.Focus(session)
	}
	return state, err
}

// endReplay gives the focus back once a replay has run past the end of its recording.
func (r *Recorder) endReplay(ctx context.Context, session *debug.Session, reservation *debug.Reservation) error {
	_, byItself := reservation.Wait(ctx)
	reservation.Release()
	r.opening.Lock()
	defer r.opening.Unlock()
	if byItself && reservation.Owns(session.Get()) {
		session.Stop()
	}
	return nil
}

// StepBack goes one statement back. After the program's end, the first step goes to the last statement that it ran.
func (r *Recorder) StepBack(ctx context.Context, service string, stride recording.Stride) error {
	take, err := r.Current(service)
	if err != nil {
		return err
	}
	if session := r.sessionOf(take); session != nil {
		return r.travel(ctx, session, func(client *dap.Session, thread int) error { return client.StepBack(ctx, thread, string(stride)) })
	}
	return r.replay(ctx, take, "")
}

// ReverseContinue goes back to the last breakpoint that the program has passed, or to the start of the recording.
func (r *Recorder) ReverseContinue(ctx context.Context, service string) error {
	take, err := r.Current(service)
	if err != nil {
		return err
	}
	session := r.sessionOf(take)
	if session == nil {
		return r.replay(ctx, take, replay.LastHit)
	}
	return r.travel(ctx, session, func(client *dap.Session, thread int) error { return client.ReverseContinue(ctx, thread) })
}

// GoTo shows a moment of a take.
func (r *Recorder) GoTo(ctx context.Context, take *Take, moment string) error {
	read, err := take.Recording()
	if err != nil {
		return err
	}
	if _, err := read.Find(moment); err != nil {
		return host.Fail(host.CodeInvalidArgument, "%w", err)
	}
	r.Choose(take)
	// A replay of a program that is still recording has an earlier reading, which may lack the moment.
	if session := r.sessionOf(take); session != nil && (session == take.session || !take.Live()) {
		return r.travel(ctx, session, func(client *dap.Session, _ int) error { return client.GoTo(ctx, moment) })
	}
	return r.replay(ctx, take, moment)
}

// ReturnToPresent leaves the past in a session. It does nothing in the present.
func (r *Recorder) ReturnToPresent(ctx context.Context, service string) error {
	session, err := r.debugger.Session(service)
	switch {
	case err != nil || session.Get().Moment() == "":
		return err
	case session.Service == debug.ReplayService:
		session.Stop()
		return nil
	}
	return r.travel(ctx, session, func(client *dap.Session, _ int) error { return client.GoTo(ctx, dap.Present) })
}

// ShowRequest goes to the first statement that served a request, which is known by the id of the server's span.
func (r *Recorder) ShowRequest(ctx context.Context, span string) error {
	for _, take := range r.Get().Takes {
		read, err := take.Recording()
		if err != nil {
			continue
		}
		for number, lane := range read.Lanes() {
			if lane.Span != span || span == "" {
				continue
			}
			if m, found := read.Near(number, lane.First); found {
				defer r.requested.Emit(lane)
				return r.GoTo(ctx, take, read.ID(m))
			}
		}
	}
	return host.Fail(CodeNoRecording, "no recording has this hop: switch on REC in the toolbar, restart the service, and send the request again")
}
