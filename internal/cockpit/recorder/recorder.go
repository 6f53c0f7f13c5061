// Package recorder is the flight recorder. It has a launch record itself, keeps the recordings until the next run, and
// shows their past in a debug session: in the program's own while that is stopped, and otherwise in one for replays.
package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/documents"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/cockpit/tests"
	"flightdeck/internal/recording"
	"flightdeck/internal/replay"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
)

const (
	key = "recorder"
	// AlertKey is that of the alert about a recording's gaps.
	AlertKey = "recording"

	// CodeNoRecording is the code of a question that has no recording to answer it.
	CodeNoRecording = "no_recording"
)

// State is the recorder at one moment.
type State struct {
	// On means that every launch is recorded.
	On bool
	// Takes are oldest first. Chosen is the one that questions go to when no session in focus has one.
	Takes  []*Take
	Chosen *Take
}

// Take is the recording of one launch, or a saved one.
type Take struct {
	*replay.Take
	Title string

	// run is nil for a saved recording. session is set if the run's own debug session can show its past.
	run     *run.Run
	session *debug.Session
	// tests is set for a test host.
	tests *tests.Host
}

// Live reports whether the recorded program is still there.
func (t *Take) Live() bool { return t.run != nil && !t.run.Get().Over }

// Recorder publishes its State, also when a recorded program ends.
type Recorder struct {
	*host.Topic[State]
	// Traced gives the origin that the person has asked for, and Requested the lane of the request that they have opened.
	Traced    *host.Event[Origin]
	Requested *host.Event[recording.Lane]

	host      *host.Host
	documents *documents.Documents
	debugger  *debug.Debugger
	tests     *tests.Tests

	state     host.Publisher[State]
	traced    host.Emitter[Origin]
	requested host.Emitter[recording.Lane]
	megabytes atomic.Int64
	// replayed is the take that the session for replays shows. opening is held while that session is being started.
	replayed atomic.Pointer[Take]
	opening  sync.Mutex
}

// New must come before the other features that put probes into a launch, since they give way to a recording.
func New(h *host.Host, documents *documents.Documents, debugger *debug.Debugger, runner *run.Runner, tests *tests.Tests) *Recorder {
	r := &Recorder{host: h, documents: documents, debugger: debugger, tests: tests}
	r.Topic, r.Traced, r.Requested = &r.state.Topic, &r.traced.Event, &r.requested.Event
	h.Settings.Apply(key, r.readSettings)
	h.Families.UsableWhen(host.FamilyRecorder, func() bool { return r.Get().Chosen != nil })
	r.SubscribeInline(func(State) { h.Families.Changed() })
	runner.Amend(r.amend)
	tests.Ended.SubscribeInline(r.chooseFailure)
	r.declareCommands()
	h.Go(func(context.Context) error {
		replay.RemoveAbandoned(h.Root)
		return nil
	})
	h.OnClose(func() { r.drop(func(*Take) bool { return true }) })
	return r
}

func (r *Recorder) readSettings(layers settings.Layers) error {
	var file struct {
		Recorder struct {
			Megabytes int `toml:"megabytes"`
		} `toml:"recorder"`
	}
	file.Recorder.Megabytes = replay.DefaultMegabytes
	r.megabytes.CompareAndSwap(0, replay.DefaultMegabytes)
	for _, layer := range layers {
		if err := layer.Decode(&file); err != nil {
			return err
		}
	}
	size := file.Recorder.Megabytes
	if size < recording.MinMegabytes || size > recording.MaxMegabytes {
		return fmt.Errorf("recorder.megabytes is %d in the settings: give %d to %d", size, recording.MinMegabytes, recording.MaxMegabytes)
	}
	r.megabytes.Store(int64(size))
	return nil
}

func (r *Recorder) change(apply func(*State)) {
	r.state.Update(func(state State) State {
		apply(&state)
		return state
	})
}

// Switch says whether every launch is to be recorded.
func (r *Recorder) Switch(on bool) { r.change(func(state *State) { state.On = on }) }

// Choose makes a take the one that questions go to.
func (r *Recorder) Choose(take *Take) {
	r.change(func(state *State) {
		if slices.Contains(state.Takes, take) {
			state.Chosen = take
		}
	})
}

func (r *Recorder) add(take *Take) {
	r.change(func(state *State) { state.Takes, state.Chosen = append(slices.Clip(state.Takes), take), take })
}

// drop deletes some takes.
func (r *Recorder) drop(match func(*Take) bool) {
	var dropped []*Take
	if !slices.ContainsFunc(r.Get().Takes, match) {
		return
	}
	r.change(func(state *State) {
		dropped = host.Without(state.Takes, func(take *Take) bool { return !match(take) })
		state.Takes = host.Without(state.Takes, func(take *Take) bool { return slices.Contains(dropped, take) })
		if state.Chosen = nil; len(state.Takes) > 0 {
			state.Chosen = state.Takes[len(state.Takes)-1]
		}
	})
	for _, take := range dropped {
		if r.replayed.CompareAndSwap(take, nil) {
			r.debugger.Replay().Stop()
		}
		r.host.Alerts.Notify(take.Close())
	}
}

// amend deletes the recordings of earlier runs, and has the launch record itself if that is wanted. A launch that was
// asked to record fails if it cannot, while the switch only applies to those that can.
func (r *Recorder) amend(ctx context.Context, launch *run.Launch) error {
	about, runsTests := r.tests.HostOf(launch)
	if launch.Kind == run.AsTest && !runsTests {
		return nil
	}
	r.drop(func(take *Take) bool {
		return !take.Live() && (take.tests == nil || !runsTests || take.tests.Run != about.Run)
	})
	asked, config := launch.Record || runsTests && about.Record, launch.Config
	launch.Record = false
	if !asked && (!r.Get().On || config.Kind() != launchjson.DotNet || config.Attaches() || launch.AppHost) {
		return nil
	}
	task := key + ":" + launch.Name
	defer r.host.Activity.Progress(task, "")
	r.host.Activity.Progress(task, "Preparing to record")
	recorded, err := replay.Record(ctx, config, tracer.Recording{
		Assembly: launch.Assembly(), Root: r.host.Root, Megabytes: int(r.megabytes.Load()),
		Progress: func(text string) { r.host.Activity.Progress(task, text) },
	})
	title := cmp.Or(launch.Title, launch.Name, strings.TrimSuffix(filepath.Base(launch.Assembly()), ".dll"))
	if err != nil {
		err = host.Fail("not_recordable", "%s cannot be recorded: %w", title, err)
		if asked || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		r.host.Alerts.Notify(err)
		return nil
	}
	take := &Take{Take: recorded, Title: title, run: launch.Run, tests: about}
	if launch.Record = true; launch.Debug && launch.Session() != nil {
		take.session = launch.Session()
		launch.Interpose = func(adapter io.ReadWriteCloser) io.ReadWriteCloser { return replay.Interpose(adapter, recorded) }
		// Another adapter would not tell the probes when it runs code to show a value.
		if !launch.UnderOwnDebugger() {
			r.host.Alerts.Inform("With this debug adapter, the getters that it runs to show values are recorded too.")
		}
	}
	r.add(take)
	launch.Run.SubscribeInline(func(state run.State) {
		if state.Over {
			r.change(func(*State) {})
		}
	})
	return nil
}

// chooseFailure turns to the recording of the first failed test, when a run of several projects has ended.
func (r *Recorder) chooseFailure(report tests.Report) {
	for _, take := range r.Get().Takes {
		if take.tests != nil && take.tests.Run == report.Number && report.Failed > 0 && take.tests.Project == report.Tests[0].Project {
			r.Choose(take)
		}
	}
}

// Current gives the take of a service, or with "" that of the session in focus or else the chosen one.
func (r *Recorder) Current(service string) (*Take, error) {
	session, err := r.debugger.Session(service)
	state := r.Get()
	if err != nil {
		return nil, err
	}
	if take := r.replayed.Load(); take != nil && session.Service == debug.ReplayService && session.Get().Active() {
		return take, nil
	}
	for _, take := range slices.Backward(state.Takes) {
		if take.session == session && (service != "" || take.Live() && session.Get().Stop != nil) || service != "" && take.Title == service {
			return take, nil
		}
	}
	// A question about a stopped program that is not recorded must not be answered from another program's recording.
	if state.Chosen == nil || service != "" || session.Get().Stop != nil {
		return nil, host.Fail(CodeNoRecording,
			"there is no recording of this run: switch on REC in the toolbar, or pass record to the tool that starts it, and run again")
	}
	return state.Chosen, nil
}

// Recording gives what a take holds by now.
func (t *Take) Recording() (*recording.Recording, error) {
	read, err := t.Read()
	if errors.Is(err, recording.ErrEmpty) {
		err = host.Fail(CodeNoRecording, "%w", err)
	}
	return read, err
}

// Open reads a saved recording, and shows its last moment.
func (r *Recorder) Open(ctx context.Context, file string) error {
	opened, err := replay.Open(file, r.host.Root)
	if err != nil {
		return host.Fail("bad_recording", "%w", err)
	}
	r.drop(func(take *Take) bool { return take.run == nil })
	take := &Take{Take: opened, Title: filepath.Base(file)}
	r.add(take)
	return r.replay(ctx, take, "")
}

// OpenSoon does Open in the background, unless the file is "".
func (r *Recorder) OpenSoon(file string) {
	if file != "" {
		r.host.Go(func(ctx context.Context) error { return r.Open(ctx, file) })
	}
}

// SaveAll saves the chosen take as a file, and each other one beside it under a name with its title. It gives the files.
func (r *Recorder) SaveAll(file string) (saved []string, err error) {
	state := r.Get()
	if state.Chosen == nil {
		return nil, host.Fail(CodeNoRecording, "nothing was recorded, so %s is not written", file)
	}
	for i, take := range state.Takes {
		name := file
		if extension := filepath.Ext(file); take != state.Chosen {
			name = fmt.Sprintf("%s.%d-%s%s", strings.TrimSuffix(file, extension), i+1, filepath.Base(take.Title), extension)
		}
		if failure := take.Save(name); failure != nil {
			err = errors.Join(err, failure)
		} else {
			saved = append(saved, name)
		}
	}
	return saved, err
}
