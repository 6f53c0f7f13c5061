package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// pipeBytes is the capacity of a pipe. After reading less than half of that, the reader sleeps for gatherPause, so
	// that a flood of output comes in a few large pieces and not line by line.
	pipeBytes   = 64 << 10
	gatherPause = 3 * time.Millisecond
)

// StartLogged is Start for a child that may print without end. Once the child has ended, its descendants get the time
// grace to finish writing to its output, and are then killed.
func StartLogged(cmd *exec.Cmd, stdout, stderr io.Writer, grace time.Duration) (*Process, error) {
	outRead, outWrite, err := quietPipe()
	if err != nil {
		return nil, err
	}
	errRead, errWrite, err := quietPipe()
	if err != nil {
		return nil, errors.Join(err, outRead.Close(), outWrite.Close())
	}
	defer func() { _, _ = outWrite.Close(), errWrite.Close() }()
	cmd.Stdout, cmd.Stderr = outWrite, errWrite
	var reading sync.WaitGroup
	reading.Go(func() { gather(outRead, stdout) })
	reading.Go(func() { gather(errRead, stderr) })
	drained := make(chan struct{})
	go func() {
		reading.Wait()
		close(drained)
	}()
	return start(cmd, false, func() {
		select {
		case <-drained:
		case <-time.After(grace):
		}
	})
}

func gather(from *os.File, to io.Writer) {
	defer func() { _ = from.Close() }()
	buffer := make([]byte, pipeBytes)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		_, _ = to.Write(buffer[:size])
		if size < pipeBytes/2 {
			time.Sleep(gatherPause)
		}
	}
}
