package roslyn

import (
	"context"
	"errors"
	"strings"

	"flightdeck/internal/dotnet/librarysource"
)

// maxFetches bounds the files that one definition may fetch: its symbols, and the parts of a partial class.
const maxFetches = 12

// FetchDefinition fetches the files that a library symbol's [Symbol.Needs] name, and asks for the definition again until
// no need is left. It returns the best definition that it has found. If that is still only a listing, the error says why.
func (c *Client) FetchDefinition(
	ctx context.Context, at Position, found Symbol, fetch func(context.Context, librarysource.Need) error,
) (Symbol, error) {
	tried := map[librarysource.Need]bool{}
	var reasons []string
	for len(found.Needs) > 0 && len(tried) < maxFetches {
		need := found.Needs[0]
		found.Needs = found.Needs[1:]
		if tried[need] {
			continue
		}
		tried[need] = true
		if err := fetch(ctx, need); err != nil {
			reasons = append(reasons, err.Error())
			if ctx.Err() != nil || errors.Is(err, librarysource.ErrNoDecompiler) {
				break
			}
			continue
		}
		better, err := c.Definition(ctx, at)
		if err != nil || len(better) != 1 || better[0].Signature != found.Signature { // the code has been edited meanwhile
			return found, err
		}
		found = better[0]
	}
	if found.Listed && len(reasons) > 0 {
		return found, errors.New(strings.Join(reasons, "; "))
	}
	return found, nil
}
