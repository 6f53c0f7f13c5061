package cockpit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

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

	run guiRun
}

// Capture takes a screenshot. That needs no answer from the program, so it may be paused.
func (g *GUI) Capture(ctx context.Context, s *DebugSession, maxWidth int) (*Screenshot, error) {
	program, run, err := g.program(ctx, s)
	if err != nil {
		return nil, err
	}
	var picture *uiauto.Screenshot
	err = g.whileRunning(ctx, run, func(ctx context.Context) (err error) {
		picture, err = program.Screenshot(ctx, maxWidth, false)
		return err
	})
	paused := Code(err) == CodePaused
	if paused {
		picture, err = program.Screenshot(ctx, maxWidth, true)
	}
	if err != nil {
		return nil, err
	}
	shot := &Screenshot{Screenshot: *picture, Taken: time.Now(), Paused: paused, run: run}
	g.Screenshot.Set(shot)
	return shot, nil
}

// Annotate takes a screenshot with numbered elements.
func (g *GUI) Annotate(ctx context.Context, s *DebugSession, maxWidth, depth int, interactiveOnly bool) (*Screenshot, error) {
	program, run, err := g.program(ctx, s)
	if err != nil {
		return nil, err
	}
	var picture *uiauto.Screenshot
	if err = g.whileRunning(ctx, run, func(ctx context.Context) (err error) {
		picture, err = program.Annotated(ctx, maxWidth, depth, interactiveOnly)
		return err
	}); err != nil {
		return nil, err
	}
	g.mu.Lock()
	g.generation++
	shot := &Screenshot{Screenshot: *picture, Taken: time.Now(), Generation: g.generation, run: run}
	marks := *shot
	marks.Image = nil
	g.annotated = append(g.annotated[max(0, len(g.annotated)-keptScreenshots+1):], &marks)
	g.mu.Unlock()
	g.Screenshot.Set(shot)
	return shot, nil
}

// Mark gives the element that had a number on an annotated screenshot of this
// run, and the newest generation. Generation 0 is that one.
func (g *GUI) Mark(s *DebugSession, generation, number int) (element *uiauto.Element, newest int, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, shot := range slices.Backward(g.annotated) {
		if shot.run.session != s || shot.run.over(s.Get()) {
			continue
		} else if newest = max(newest, shot.Generation); generation != 0 && shot.Generation != generation {
			continue
		} else if number < 1 || number > len(shot.Marks) {
			return nil, newest, Fail(uiauto.CodeNotFound, "that screenshot has no element %d: it numbers %d, from 1", number, len(shot.Marks))
		}
		return shot.Marks[number-1], newest, nil
	}
	if newest != 0 {
		return nil, newest, Fail("stale_annotation", "generation %d is stale, and its numbers are forgotten: the newest is %d", generation, newest)
	}
	return nil, 0, Fail("stale_annotation", "this run has no annotated screenshot yet: take one first")
}

// Save keeps an encoded screenshot in a file, for a client that shows no images. It is removed at Close.
func (g *GUI) Save(encoded []byte, format string) (string, error) {
	path := filepath.Join(store.WorkspaceCacheDir(g.c.Root), "screenshots", fmt.Sprintf("%d.%s", time.Now().UnixMicro(), format))
	if err := store.Write(path, encoded); err != nil {
		return "", err
	}
	g.mu.Lock()
	g.saved = append(g.saved, path)
	g.mu.Unlock()
	g.forgetFiles(keptScreenshots)
	return path, nil
}

func (g *GUI) forgetFiles(keep int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; len(g.saved) > keep; g.saved = g.saved[1:] {
		_ = os.Remove(g.saved[0])
	}
}
