package terminals

import (
	"context"
	"time"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/cockpit/run"
	"flightdeck/internal/terminal"
)

// The system does not announce that a program waits for input, so the terminal looks: soon after the program has
// printed or been resumed, and less often the longer it works in silence.
const (
	firstLook = 15 * time.Millisecond
	lastLook  = 480 * time.Millisecond
	// pollingAfter is how long a program must have run since a stop to count as polling for keys. A step is shorter.
	pollingAfter = 240 * time.Millisecond
)

// watchForQuestions gives the terminal the keyboard each time that the program starts to wait for input. While the
// program waits or is paused, it costs nothing. It returns when the program or the terminal ends.
func (p *program) watchForQuestions(one *Terminal, session *terminal.Session) {
	ctx, cancel := context.WithCancel(one.life)
	defer cancel()
	go func() {
		<-session.Done()
		cancel()
	}()
	defer p.launch.Run.SubscribeInline(func(run.State) { one.stirred.Signal() })()
	var resumed time.Time
	asked, everRead := false, false
	for pause := firstLook; ctx.Err() == nil; {
		host.Sleep(ctx, firstLook)
		if p.launch.Run.Get().Paused {
			_, _ = p.launch.Run.Wait(ctx, func(state run.State) bool { return !state.Paused })
			asked, resumed, pause = false, time.Now(), firstLook
			continue
		}
		reading, singleKeys := session.Appetite()
		everRead = everRead || reading
		// .NET leaves the terminal on single keys after its first read. From then on only a menu, which hides the cursor,
		// is taken to poll.
		polling := singleKeys && (!everRead || one.Frame().CursorHidden) && time.Since(resumed) > pollingAfter
		asks := reading || polling
		if asks && !asked && ctx.Err() == nil {
			p.Select(one)
			p.called.Emit(ToType)
		}
		asked, pause = asks, min(2*pause, lastLook)
		next := time.Now().Add(pause)
		if asks {
			next = host.Never
		}
		one.stirred.Wait(ctx, next)
		if asks || time.Now().Before(next) {
			pause = firstLook
		}
		if one.answered.Swap(false) {
			asked = false
		}
	}
}
