// Package tasks runs the tasks of tasks.json.
package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/proc"
	"flightdeck/internal/system"
	"flightdeck/internal/system/launchjson"
)

// stopGrace is how long a background task gets to end in its own way.
const stopGrace = 3 * time.Second

var usesMSBuild = regexp.MustCompile(`(?i)\b(dotnet|msbuild)(\.exe)?['"]? +(build|publish|restore|msbuild|clean|pack)\b`)

// Runner runs the tasks of all services. As in VS Code, a task that is asked
// for while it runs is not started again, and a background task is shared.
type Runner struct {
	// LockBuilds keeps two tasks that call MSBuild from running at the same time.
	LockBuilds func(context.Context) (unlock func(), err error)

	mu   sync.Mutex
	jobs map[string]*job
}

// job is the state that all runs of one task share.
type job struct {
	turn     chan struct{} // held while the task is being started or stopped
	finished time.Time     // when it last succeeded
	process  *proc.Process // of a background task
	users    int
}

// Use runs tasks for one service, and keeps the background tasks that the service needs alive.
type Use struct {
	runner *Runner
	output io.Writer
	since  time.Time

	mu   sync.Mutex
	held []*job
}

// Use returns a Use whose tasks print to output. A task that succeeds after this call is not run again for that Use.
// The caller must close it.
func (r *Runner) Use(output io.Writer) *Use {
	return &Use{runner: r, output: output, since: time.Now()}
}

// Failure is a task that failed.
type Failure struct {
	Label string
	code  *int
	cause error
}

func (f *Failure) Error() string {
	if f.code != nil {
		return fmt.Sprintf("the task %q ended with code %d", f.Label, *f.code)
	}
	return fmt.Sprintf("the task %q cannot run: %v", f.Label, f.cause)
}

// Exited gives the task's exit code, or nil if it never ran.
func (f *Failure) Exited() *int { return f.code }

// ErrorCode is the code for scripts and agents.
func (*Failure) ErrorCode() string { return "task_failed" }

// Run runs a task after those that it depends on. It returns when the task has
// ended, or when a background task has printed that it is ready.
func (u *Use) Run(ctx context.Context, task *launchjson.Task) error {
	if task == nil {
		return nil
	}
	failures := make([]error, len(task.DependsOn))
	var before sync.WaitGroup
	for i, other := range task.DependsOn {
		before.Go(func() { failures[i] = u.Run(ctx, other) })
		if task.Config.Text("dependsOrder") != "sequence" {
			continue
		}
		before.Wait()
		if failures[i] != nil {
			break
		}
	}
	before.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	cmd, err := command(task)
	if err == nil && cmd != nil {
		err = u.once(ctx, task, cmd)
	}
	if _, described := errors.AsType[*Failure](err); err == nil || described || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return &Failure{Label: task.Label, cause: err}
}

func (r *Runner) job(key string) *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.jobs == nil {
		r.jobs = map[string]*job{}
	}
	if r.jobs[key] == nil {
		r.jobs[key] = &job{turn: make(chan struct{}, 1)}
	}
	return r.jobs[key]
}

func (u *Use) once(ctx context.Context, task *launchjson.Task, cmd *exec.Cmd) error {
	j := u.runner.job(fmt.Sprintf("%q", [][]string{{task.Label, cmd.Dir}, cmd.Args, cmd.Env}))
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if j.running() {
		u.hold(j)
	}
	if j.running() || j.finished.After(u.since) {
		_, _ = fmt.Fprintf(u.output, "The task %q has been run already.\n", task.Label)
		return nil
	}
	line := strings.Join(cmd.Args, " ")
	if usesMSBuild.MatchString(line) {
		unlock, err := u.runner.LockBuilds(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	_, _ = fmt.Fprintf(u.output, "Task %q: %s\n", task.Label, task.Masked(line))
	return u.start(ctx, task, cmd, j)
}

func (u *Use) start(ctx context.Context, task *launchjson.Task, cmd *exec.Cmd, j *job) error {
	background := task.Config["isBackground"] == true || task.Config.Text("option") == "watch"
	watched := &watch{to: u.output, ready: make(chan struct{})}
	if background {
		var err error
		watched.pattern, err = system.CompilePattern(endsPattern(task.Config), false)
		if err != nil {
			return err
		} else if watched.pattern == nil {
			close(watched.ready)
		}
	}
	cmd.Stdout, cmd.Stderr = watched, watched
	process, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-watched.ready:
		j.process = process
		u.hold(j)
	case <-process.Done():
		if code := process.ExitCode(); code != 0 {
			return &Failure{Label: task.Label, code: &code}
		}
		j.finished = time.Now()
	case <-ctx.Done():
		process.Stop(stopGrace)
	}
	return ctx.Err()
}

func (j *job) running() bool {
	if j.process == nil {
		return false
	}
	select {
	case <-j.process.Done():
		return false
	default:
		return true
	}
}

func (u *Use) hold(j *job) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.held = append(u.held, j)
	j.users++
}

// Close ends the background tasks that nothing else uses.
func (u *Use) Close() {
	for _, j := range u.held {
		j.turn <- struct{}{}
		j.users--
		if j.users == 0 && j.running() {
			j.process.Stop(stopGrace)
		}
		<-j.turn
	}
}

// watch passes output on, and closes ready at the first line that matches.
type watch struct {
	to      io.Writer
	pattern system.Pattern
	lines   system.Splitter
	ready   chan struct{}
}

func (w *watch) Write(data []byte) (int, error) {
	written, err := w.to.Write(data)
	if w.pattern == nil {
		return written, err
	}
	for _, line := range append(w.lines.Add(string(data)).Lines(), w.lines.Open()) {
		if _, matched := w.pattern(line); matched && line != "" {
			w.pattern = nil
			close(w.ready)
			break
		}
	}
	return written, err
}
