// Package nuget searches the user's feeds, lists a solution's packages and changes them, through the dotnet program.
// So nuget.config, credential providers and source mapping apply as they do on the command line.
package nuget

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
)

// patience ends a command whose feed never answers. It allows for asking about every package of a large solution.
const patience = 5 * time.Minute

// Client runs dotnet in a folder, whose nuget.config and global.json apply.
type Client struct {
	SDK dotnet.SDK
	Dir string
}

// run returns what dotnet printed, even if it failed.
func (c Client) run(ctx context.Context, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var out, complaints bytes.Buffer
	cmd := c.SDK.Command(args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &out, &complaints
	cmd.Env = append(cmd.Env, "MSBUILDDISABLENODEREUSE=1")
	err := proc.Run(limited, cmd)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("dotnet gave no answer for %v; check the network and the sources in nuget.config", patience)
	default:
		err = errors.New(cmp.Or(causeIn(out.String()+complaints.String()), err.Error()))
	}
	return out.String(), err
}

var errorLine = regexp.MustCompile(`(?m)^(?:error ?:|Unhandled exception[.:]) *(.*\S)`)

// causeIn picks the first errors out of what dotnet printed, or else its first lines.
func causeIn(output string) string {
	const most = 3
	var lines []string
	for _, match := range errorLine.FindAllStringSubmatch(output, most) {
		lines = append(lines, match[1])
	}
	if lines == nil {
		lines = strings.SplitN(strings.TrimSpace(output), "\n", most+1)
		lines = lines[:min(len(lines), most)]
	}
	return dotnet.WithoutFeedSecrets(strings.Join(strings.Fields(strings.Join(lines, " ")), " "))
}

// problem is an entry of the problems in one of dotnet's reports.
type problem struct{ Text, Level, ProblemType string }

// firstError returns the first problem that is no mere warning.
func firstError(problems []problem) error {
	for _, p := range problems {
		if !strings.EqualFold(cmp.Or(p.Level, p.ProblemType), "warning") {
			return errors.New(causeIn(p.Text))
		}
	}
	return nil
}

// report runs a command that prints JSON. Such a command may fail and still report what it could find.
func (c Client) report(ctx context.Context, into any, args ...string) error {
	out, err := c.run(ctx, append(args, "--format", "json")...)
	if readReport(out, into) {
		return ctx.Err()
	}
	if err == nil {
		err = fmt.Errorf("dotnet printed no report: %s", causeIn(out))
	}
	return err
}

// readReport skips any lines that a credential provider or a warning has put before the JSON.
func readReport(out string, into any) bool {
	_, rest, found := strings.Cut("\n"+out, "\n{")
	return found && json.NewDecoder(strings.NewReader("{"+rest)).Decode(into) == nil
}

var (
	validID      = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]{0,127}$`)
	validVersion = regexp.MustCompile(`^\d+(\.\d+){0,3}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
)

// checkID keeps a name that a feed or the person has supplied from being taken as an option or as markup.
func checkID(id string) error {
	if !validID.MatchString(id) {
		return fmt.Errorf("%q is not the name of a package", id)
	}
	return nil
}

func checkVersion(version string) error {
	if !validVersion.MatchString(version) {
		return fmt.Errorf("%q is not a version such as 1.2.3", version)
	}
	return nil
}
