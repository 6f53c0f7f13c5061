package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
)

// Pipes starts cmd for a conversation over its standard input and output.
// The output can be read to its end after the child has exited. The caller
// closes both.
func Pipes(cmd *exec.Cmd) (p *Process, stdin io.WriteCloser, stdout io.ReadCloser, err error) {
	inRead, inWrite, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	outRead, outWrite, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, errors.Join(err, inRead.Close(), inWrite.Close())
	}
	cmd.Stdin, cmd.Stdout = inRead, outWrite
	p, err = Start(cmd)
	_, _ = inRead.Close(), outWrite.Close()
	if err != nil {
		_, _ = inWrite.Close(), outRead.Close()
		return nil, nil, nil, err
	}
	return p, inWrite, outRead, nil
}
