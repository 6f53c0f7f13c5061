package terminal

import (
	"errors"
	"image/color"
	"io"
	"os/exec"
	"sync"
	"time"

	"flightdeck/internal/proc"
)

const (
	// batchBytes is how much output waits to be shown before the program has to wait too.
	batchBytes = 256 << 10
	// gatherPause follows a large batch, so that a flood comes in few pieces and leaves the processor to others.
	gatherPause = 4 * time.Millisecond
	// inputBytes is how much input waits for a program that is not reading.
	inputBytes = 4 << 20
)

// Variables tell a program what kind of terminal it has.
var Variables = map[string]string{"TERM": "xterm-256color", "COLORTERM": "truecolor", "TERM_PROGRAM": "flightdeck"}

// Options say how a Session starts, and who hears of it.
type Options struct {
	Size Size
	// Show gets each new frame, in order. It must not block, or call the session.
	Show func(*Frame)
	// Log, if set, gets the output as it is shown.
	Log io.Writer
	// Busy, if set, reports whether a flood should slow down, because the person needs the processor.
	Busy func() bool
}

// Session is a program in a terminal. One goroutine reads the program's output, one shows it, and one writes its input.
// They end with the program.
type Session struct {
	*proc.Terminal
	options       Options
	input, output *queue
	over          chan struct{}

	mu     sync.Mutex
	screen *Screen
}

// Start starts a program in a new terminal.
func Start(cmd *exec.Cmd, options Options) (*Session, error) {
	size := options.Size.bounded()
	started, err := proc.StartInTerminal(cmd, size.Columns, size.Rows)
	if err != nil {
		return nil, err
	}
	s := &Session{
		Terminal: started, options: options, over: make(chan struct{}),
		input: newQueue(inputBytes), output: newQueue(batchBytes),
	}
	s.screen = NewScreen(size, replies{s.input})
	options.Show(s.screen.Frame())
	go func() {
		var parts sync.WaitGroup
		parts.Go(func() { s.input.drain(func(keys []byte) { _, _ = started.Write(keys) }) })
		parts.Go(func() { s.output.drain(s.print) })
		_, _ = io.Copy(s.output, started)
		s.output.close()
		s.input.close()
		<-started.Done()
		started.Close()
		parts.Wait()
		s.screen.Close()
		close(s.over)
	}()
	return s, nil
}

func (s *Session) print(output []byte) {
	const busyPauses = 10
	var shown []byte
	s.Change(func(screen *Screen) { shown = screen.Print(output) })
	if s.options.Log != nil {
		_, _ = s.options.Log.Write(shown)
	}
	switch {
	case len(output) < floodBytes:
	case s.options.Busy != nil && s.options.Busy():
		time.Sleep(busyPauses * gatherPause)
	default:
		time.Sleep(gatherPause)
	}
}

// Change changes the screen, and shows it. It may wait for a batch of output.
func (s *Session) Change(change func(*Screen)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.screen)
	s.options.Show(s.screen.Frame())
}

// Fit gives the terminal the size and the default colours that looks returns, and tells the program. Of two calls at
// once, the later one asks last.
func (s *Session) Fit(looks func() (size Size, ink, paper color.Color)) {
	s.Change(func(screen *Screen) {
		size, ink, paper := looks()
		size = size.bounded()
		screen.SetColors(ink, paper)
		screen.Resize(size)
		s.Resize(size.Columns, size.Rows)
	})
}

// Send types keys for the program. It never waits.
func (s *Session) Send(keys string) error {
	if !s.input.offer([]byte(keys)) {
		return errors.New("the terminal holds at most 4 MB of input that its program has not read")
	}
	return nil
}

// Over is closed once the program has ended, and all its output is shown.
func (s *Session) Over() <-chan struct{} { return s.over }

// replies drops the answers to a program that asks without ever reading.
type replies struct{ input *queue }

func (r replies) Write(reply []byte) (int, error) {
	r.input.offer(reply)
	return len(reply), nil
}
