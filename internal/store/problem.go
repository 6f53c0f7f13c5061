package store

import (
	"errors"
	"fmt"
	"io/fs"
)

// Problem is a mistake in a file that the person can correct. Line is 0 if the mistake is not on one particular line.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.File, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// AsProblem returns the Problem in err. If err holds none, it describes err as a Problem in file.
func AsProblem(file string, err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Problem{File: file, Message: err.Error()}
}
