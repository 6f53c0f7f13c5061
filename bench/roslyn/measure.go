package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flightdeck/internal/dotnet"
	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/testkit/figure"
	"flightdeck/manager/roslyn"
)

const (
	moves           = 60 // in each pass, every one to a file not opened before
	edits           = 20
	structuralEdits = 5
)

//go:embed peer
var peerSource embed.FS

// figures are the measures of one solution. Memory is in MB.
type figures struct {
	firstOpen, reopen, peer   time.Duration
	cursor, busyCursor, edit  time.Duration
	longest, busyLongest      time.Duration
	structure, structuralEdit time.Duration
	peakMemory                float64
}

func measure(ctx context.Context, solution string) (*figures, error) {
	solution = store.Resolve(solution)
	cache := store.WorkspaceCacheDir(filepath.Dir(solution))
	defer func() { _ = os.RemoveAll(cache) }()
	sdk, err := dotnet.Find()
	if err != nil {
		return nil, err
	}
	methods, longest, err := chooseMethods(ctx, solution) // which also compiles the server, and restores
	if err != nil {
		return nil, err
	}
	f := &figures{}
	if err := errors.Join(os.RemoveAll(cache), rush(ctx, solution, methods, &f.firstOpen, &f.busyCursor),
		rush(ctx, solution, longest, new(time.Duration), &f.busyLongest), f.work(ctx, solution, methods, longest)); err != nil {
		return nil, err
	}
	f.peer, err = timePeer(ctx, sdk, solution, methods[0])
	return f, err
}

// chooseMethods picks, by a fixed seed, the longest method of each of some files, and any method of each of some others.
func chooseMethods(ctx context.Context, solution string) (methods, longest []roslyn.OutlineItem, err error) {
	s, err := openSession(solution)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	types, err := s.Analysis.Symbols(ctx, "", 1_000_000)
	random := rand.New(rand.NewPCG(3, 4))
	random.Shuffle(len(types), func(i, j int) { types[i], types[j] = types[j], types[i] })
	length := func(item roslyn.OutlineItem) int { return item.LastLine - item.Line }
	seen := map[string]bool{}
	for _, typ := range types {
		if len(methods) > moves || seen[typ.File] {
			continue
		}
		seen[typ.File] = true
		outline, err := s.Analysis.Outline(ctx, typ.File)
		if err != nil {
			return nil, nil, err
		}
		outline = slices.DeleteFunc(outline, func(item roslyn.OutlineItem) bool {
			return item.Kind != "method" || length(item) < 5
		})
		if len(outline) > 0 && len(longest) <= moves {
			longest = append(longest, slices.MaxFunc(outline, func(a, b roslyn.OutlineItem) int { return length(a) - length(b) }))
		} else if len(outline) > 0 {
			methods = append(methods, outline[random.IntN(len(outline))])
		}
	}
	if err == nil && len(methods) < 2 {
		err = fmt.Errorf("%s has too few methods to measure", solution)
	}
	return methods, longest, err
}

// openAt times the way to a first flow map, and returns once the whole solution is loaded.
func openAt(ctx context.Context, solution string, method roslyn.OutlineItem, took *time.Duration) (*session, error) {
	began := time.Now()
	s, err := openSession(solution)
	if err == nil {
		s.move(ctx, method)
		*took = time.Since(began)
		s.awaitLoad(ctx)
	}
	return s, err
}

// rush opens the solution, and moves the cursor from the moment that it is loaded, while it is compiled.
func rush(ctx context.Context, solution string, methods []roslyn.OutlineItem, opening, cursor *time.Duration) error {
	s, err := openAt(ctx, solution, methods[0], opening)
	if err != nil {
		return err
	}
	defer s.Close()
	*cursor = s.visit(ctx, methods[1:])
	return s.err
}

// work measures reopening, and then a working day in small.
func (f *figures) work(ctx context.Context, solution string, methods, longest []roslyn.OutlineItem) error {
	s, err := openAt(ctx, solution, methods[0], &f.reopen)
	if err != nil {
		return err
	}
	defer s.Close()
	f.structure = s.percentile(0.5, 1, func(int) { s.fail(s.EFB.Refresh(ctx)) })
	_, err = s.Analysis.Check(ctx, "")
	s.fail(err)
	f.longest, f.cursor = s.visit(ctx, longest[1:]), s.visit(ctx, methods[1:])
	f.edit = s.edits(ctx, longest[:edits])
	f.structuralEdit = s.percentile(0.5, structuralEdits, func(i int) { s.addType(ctx, methods[i%len(methods)].File, i) })
	f.peakMemory = serverPeak()
	return s.err
}

func timePeer(ctx context.Context, sdk dotnet.SDK, solution string, method roslyn.OutlineItem) (time.Duration, error) {
	source, _ := fs.Sub(peerSource, "peer") // fails only for an invalid name
	assembly, err := sdk.Compile(ctx,
		dotnet.Program{Name: "peer", Source: source, Project: "WorkspacePeer.csproj", Assembly: "WorkspacePeer.dll"}, nil)
	if err != nil {
		return 0, err
	}
	var output bytes.Buffer
	cmd := sdk.Command(assembly, sdk.Dir(), solution, filepath.Join(filepath.Dir(solution), method.File), fmt.Sprint(method.Line))
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	if err := proc.Run(ctx, cmd); err != nil || !strings.HasPrefix(output.String(), method.Name+":") {
		// It cannot open a solution whose pinned SDK is absent, for one.
		first, _, _ := strings.Cut(output.String(), "\n")
		fmt.Printf("%s, MSBuildWorkspace gave no answer: %s\n", filepath.Base(solution), first)
		return 0, ctx.Err()
	}
	return time.Since(began), nil
}

// serverPeak is the most memory that the Roslyn server has held, which is the one child by then.
func serverPeak() (megabytes float64) {
	for _, child := range proc.Children() {
		megabytes = max(megabytes, figure.Peak(child.Pid()))
	}
	return megabytes
}
