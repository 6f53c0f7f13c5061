package appui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/store"
	"flightdeck/internal/uiauto"
)

// keptScreenshots keep their files, and as many annotated ones their numbers.
const keptScreenshots = 10

// Screenshot is a picture of a program's window.
type Screenshot struct {
	uiauto.Screenshot
	Taken time.Time
	// Generation counts annotated screenshots. It is 0 for a plain one.
	Generation int
	Paused     bool

	run programRun
}

// Capture takes a screenshot. That needs no answer from the program, so it may be paused.
func (o *Operator) Capture(ctx context.Context, s *debug.Session, maxWidth int) (*Screenshot, error) {
	program, run, err := o.program(ctx, s)
	if err != nil {
		return nil, err
	}
	var picture *uiauto.Screenshot
	err = o.whileRunning(ctx, run, func(ctx context.Context) (err error) {
		picture, err = program.Screenshot(ctx, maxWidth, false)
		return err
	})
	paused := host.Code(err) == CodePaused
	if paused {
		picture, err = program.Screenshot(ctx, maxWidth, true)
	}
	if err != nil {
		return nil, err
	}
	shot := &Screenshot{Screenshot: *picture, Taken: time.Now(), Paused: paused, run: run}
	o.screenshot.Set(shot)
	return shot, nil
}

// Annotate takes a screenshot with numbered elements.
func (o *Operator) Annotate(ctx context.Context, s *debug.Session, maxWidth, depth int, interactiveOnly bool) (*Screenshot, error) {
	program, run, err := o.program(ctx, s)
	if err != nil {
		return nil, err
	}
	var picture *uiauto.Screenshot
	err = o.whileRunning(ctx, run, func(ctx context.Context) (err error) {
		picture, err = program.Annotated(ctx, maxWidth, depth, interactiveOnly)
		return err
	})
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	o.generation++
	shot := &Screenshot{Screenshot: *picture, Taken: time.Now(), Generation: o.generation, run: run}
	marks := *shot
	marks.Image = nil
	o.annotated = append(o.annotated[max(0, len(o.annotated)-keptScreenshots+1):], &marks)
	o.mu.Unlock()
	o.screenshot.Set(shot)
	return shot, nil
}

// Mark gives the element that had a number on an annotated screenshot of this
// run, and the newest generation. Generation 0 is that one.
func (o *Operator) Mark(s *debug.Session, generation, number int) (element *uiauto.Element, newest int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, shot := range slices.Backward(o.annotated) {
		if shot.run.session != s || shot.run.over(s.Get()) {
			continue
		}
		newest = max(newest, shot.Generation)
		if generation != 0 && shot.Generation != generation {
			continue
		} else if number < 1 || number > len(shot.Marks) {
			return nil, newest, host.Fail(uiauto.CodeNotFound,
				"that screenshot has no element %d: it numbers %d, from 1", number, len(shot.Marks))
		}
		return shot.Marks[number-1], newest, nil
	}
	if newest != 0 {
		return nil, newest, host.Fail("stale_annotation",
			"generation %d is stale, and its numbers are forgotten: the newest is %d", generation, newest)
	}
	return nil, 0, host.Fail("stale_annotation", "this run has no annotated screenshot yet: take one first")
}

// Save keeps an encoded screenshot in a file, for a client that shows no images. It is removed at Close.
func (o *Operator) Save(encoded []byte, format string) (string, error) {
	path := filepath.Join(store.WorkspaceCacheDir(o.host.Root), "screenshots", fmt.Sprintf("%d.%s", time.Now().UnixMicro(), format))
	if err := store.Write(path, encoded); err != nil {
		return "", err
	}
	o.mu.Lock()
	o.saved = append(o.saved, path)
	o.mu.Unlock()
	o.forgetFiles(keptScreenshots)
	return path, nil
}

func (o *Operator) forgetFiles(keep int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for ; len(o.saved) > keep; o.saved = o.saved[1:] {
		_ = os.Remove(o.saved[0])
	}
}
