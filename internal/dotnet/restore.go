package dotnet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"flightdeck/internal/proc"
)

const (
	// defaultFeedPatience is far shorter than NuGet's own timeout, which is 100 seconds for each of several tries.
	defaultFeedPatience = 30 * time.Second
	// evaluationPatience multiplies the timeout until NuGet has begun, because a large solution prints nothing for a long
	// time while it is evaluated.
	evaluationPatience = 4
	// downloadPatience multiplies the timeout while a package is arriving. NuGet itself ends a download that has stalled.
	downloadPatience = 20
)

// restore runs NuGet, and ends it if a feed stops answering. A failure is reported as a failure of the given verb.
func (b Builder) restore(ctx context.Context, verb Verb, request Request) ([]Diagnostic, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	log := &buildLog{project: request.Project}
	watch := &feedWatch{log: log, output: b.Output, lastLine: time.Now()}
	// Only at this verbosity does NuGet print its requests.
	cmd := b.command(request, "restore", request.Project, "--verbosity", "normal")
	cmd.Stdout, cmd.Stderr = watch, watch
	go b.stopWhenSilent(running, stop, request, watch)

	err := proc.Run(running, cmd)
	if silence, silent := errors.AsType[feedSilence](context.Cause(running)); silent && err != nil {
		_, _ = fmt.Fprintln(b.Output, silence)
		found := []Diagnostic{{Severity: "error", File: request.Project, Message: silence.Error()}}
		return found, &BuildError{Verb: verb, Project: request.Project, Diagnostics: found, root: b.Root, cause: silence.Error()}
	}
	err = b.failure(ctx, verb, log, err)
	if failure, failed := errors.AsType[*BuildError](err); failed {
		failure.cause = explainFeed(failure.Diagnostics)
	}
	return log.diagnostics, err
}

// feedSilence is the error of a restore that was ended because a feed did not answer.
type feedSilence struct {
	feeds []string
	limit time.Duration
}

func (s feedSilence) Error() string {
	return fmt.Sprintf("the package feed %s gave no answer for %v; check the network and the sources in nuget.config, "+
		"or run dotnet restore, which waits longer", strings.Join(s.feeds, " or "), s.limit)
}

func (b Builder) stopWhenSilent(ctx context.Context, stop context.CancelCauseFunc, request Request, watch *feedWatch) {
	const checksPerPatience = 10
	patience := cmp.Or(b.FeedPatience, defaultFeedPatience)
	ticker := time.NewTicker(patience / checksPerPatience)
	defer ticker.Stop()
	configured := sync.OnceValue(func() []string { return b.remoteFeeds(ctx, request) })
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		silence, exceeded := watch.silence(patience)
		if exceeded && len(silence.feeds) == 0 { // NuGet does not print its first request to each feed
			silence.feeds = configured()
		}
		if exceeded && len(silence.feeds) > 0 {
			stop(silence)
			return
		}
	}
}

// remoteFeeds lists the enabled package sources that are reached over the network.
func (b Builder) remoteFeeds(ctx context.Context, request Request) []string {
	var output strings.Builder
	cmd := b.SDK.Command("nuget", "list", "source", "--format", "short")
	cmd.Dir, cmd.Stdout = filepath.Dir(request.Project), &output
	_ = proc.Run(ctx, cmd)
	var feeds []string
	for line := range strings.Lines(output.String()) {
		if strings.HasPrefix(line, "E") && feedAddress.MatchString(line) {
			feeds = append(feeds, withoutSecrets(feedAddress.FindString(line)))
		}
	}
	return feeds
}

var (
	feedAddress = regexp.MustCompile(`https?://[^\s'"]*[^\s'".,)]`)
	// feedTraffic matches NuGet's line for a request, or for its answer.
	feedTraffic = regexp.MustCompile(`^(\w+) (https?://\S+)( \d+ms)?$`)
	// restoreNews matches the lines that dotnet restore prints by default, and those that show its progress.
	restoreNews = regexp.MustCompile(`^(Determining projects|Restored |Installed |Failed to (restore|download)|All projects are|Retrying )`)
	signIn      = regexp.MustCompile(`\b40[13] \(`)
)

// withoutSecrets removes a password or a token from an address, which an alert is about to show.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "that is configured"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}

// explainFeed makes one sentence of NuGet's many errors about a feed, or returns "" if there are none.
func explainFeed(diagnostics []Diagnostic) string {
	var messages []string
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == "error" && (diagnostic.ID == "NU1301" || diagnostic.ID == "") {
			messages = append(messages, strings.TrimSpace(diagnostic.Message))
		}
	}
	first := slices.IndexFunc(messages, feedAddress.MatchString)
	if first < 0 {
		return ""
	}
	feed, detail := withoutSecrets(feedAddress.FindString(messages[first])), ""
	if slices.ContainsFunc(messages, signIn.MatchString) {
		return fmt.Sprintf("the package feed %s wants a sign-in; run dotnet restore --interactive, "+
			"or add its credentials to your nuget.config", feed)
	}
	if last := messages[len(messages)-1]; !feedAddress.MatchString(last) {
		detail = " (" + strings.TrimSuffix(last, ".") + ")"
	}
	return fmt.Sprintf("the package feed %s cannot be reached%s; check the network and the sources in nuget.config", feed, detail)
}

// feedWatch follows a restore's output, to know what NuGet is waiting for. It passes on the lines that people need.
type feedWatch struct {
	log    *buildLog
	output io.Writer

	mu       sync.Mutex
	partial  []byte
	lastLine time.Time
	began    bool     // NuGet has its projects, and may be using the network
	asked    []string // the requests that have no answer yet
	arriving int      // the packages that are being downloaded or unpacked
}

func (w *feedWatch) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.partial, w.lastLine = append(w.partial, data...), time.Now()
	for {
		line, rest, whole := bytes.Cut(w.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		w.take(nodePrefix.ReplaceAllString(strings.TrimSpace(string(line)), ""))
		w.partial = rest
	}
}

var nodePrefix = regexp.MustCompile(`^\d+(:\d+)?>`)

func (w *feedWatch) take(line string) {
	known := len(w.log.diagnostics)
	w.log.take(line)
	if len(w.log.diagnostics) > known || restoreNews.MatchString(line) {
		_, _ = fmt.Fprintln(w.output, "  "+line)
	}
	switch traffic := feedTraffic.FindStringSubmatch(line); {
	case strings.HasPrefix(line, "Restoring packages for "):
		w.began = true
	case strings.HasPrefix(line, "Installed "):
		w.arriving = max(0, w.arriving-1)
	case traffic == nil:
	case traffic[1] == "GET":
		w.asked = append(w.asked, traffic[2])
	default:
		w.asked = slices.DeleteFunc(w.asked, func(address string) bool { return address == traffic[2] })
		if (traffic[1] == "OK" || traffic[1] == "CACHE") && strings.Contains(traffic[2], ".nupkg") {
			w.arriving++
		}
	}
}

// silence reports whether the restore has printed nothing for too long, and names the request that it waits for.
func (w *feedWatch) silence(patience time.Duration) (silence feedSilence, exceeded bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.arriving > 0:
		patience *= downloadPatience
	case len(w.asked) > 0:
		silence.feeds = []string{withoutSecrets(w.asked[0])}
	case !w.began:
		patience *= evaluationPatience
	}
	silence.limit = patience
	return silence, time.Since(w.lastLine) > patience
}
