package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// Record is a JSON file that only Flightdeck writes, of the form {"version": N, "data": T}. If the file is damaged or
// has a newer version, it is reported as a Problem and is never overwritten.
type Record[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Load returns the stored value, or the zero value if there is no file.
func (r Record[T]) Load() (T, error) {
	data, err := Read(r.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		var zero T
		return zero, err
	}
	return r.decode(data)
}

// Update reads the value again, lets change modify it, and stores it.
func (r Record[T]) Update(change func(*T)) error {
	return Update(r.Path, func(old []byte) ([]byte, error) {
		value, err := r.decode(old)
		if err != nil {
			return nil, err
		}
		change(&value)
		data, err := json.MarshalIndent(envelope[T]{r.Version, value}, "", "  ")
		return append(data, '\n'), err
	})
}

// Save stores value in place of whatever was there.
func (r Record[T]) Save(value T) error { return r.Update(func(stored *T) { *stored = value }) }

func (r Record[T]) decode(data []byte) (value T, err error) {
	data = DecodeText(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return value, nil
	}
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err == nil && header.Version > r.Version {
		return value, NewerVersion(r.Path, 0, header.Version, r.Version)
	}
	var stored envelope[T]
	if err := json.Unmarshal(data, &stored); err != nil {
		problem := JSONProblem(r.Path, data, err)
		problem.Message += "; correct or delete the file"
		return value, problem
	}
	return stored.Data, nil
}

// NewerVersion is the Problem for a file that a later Flightdeck wrote.
func NewerVersion(file string, line, found, known int) *Problem {
	return &Problem{file, line, fmt.Sprintf(
		"version %d is newer than this Flightdeck knows (%d), so the file is left as it is; upgrade Flightdeck",
		found, known)}
}

// JSONProblem converts an error of encoding/json to a Problem, with the line of data on which the error arose.
func JSONProblem(file string, data []byte, err error) *Problem {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &Problem{file, LineAt(data, int(syntax.Offset)-1), syntax.Error()}
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &Problem{file, LineAt(data, int(wrong.Offset)-1),
			fmt.Sprintf("%q cannot be a JSON %s", wrong.Field, wrong.Value)}
	}
	return AsProblem(file, err)
}
