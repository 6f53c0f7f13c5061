package store

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// TOMLProblem converts an error of go-toml to a Problem, with the line on which the error arose.
func TOMLProblem(file string, err error) *Problem {
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return AsProblem(file, err)
	}
	line, _ := decode.Position()
	message := strings.TrimPrefix(decode.Error(), "toml: ")
	// The library's wording for a wrong type names Go types, which mean nothing to the person.
	if rest, wrongType := strings.CutPrefix(message, "cannot decode TOML "); wrongType {
		kind, _, _ := strings.Cut(rest, " into ")
		message = "a TOML " + kind + " is the wrong kind of value here"
		if key := decode.Key(); len(key) > 0 {
			message = key[len(key)-1] + ": " + message
		}
	}
	return &Problem{file, line, message}
}
