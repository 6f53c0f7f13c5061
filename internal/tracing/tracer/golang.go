package tracer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/system/adapters"
	"flightdeck/internal/system/launchjson"
)

// httpPatches make net/http call the tracer's files, which the overlay adds to that package. No patch adds a line, so
// line numbers stay the same.
var httpPatches = []struct{ file, find, with string }{
	{"server.go", `\ntype response struct \{`, "$0 flightdeck *flightdeckBody"},
	{"server.go", `\nfunc \(w \*response\) write\(lenData int, dataB \[\]byte, dataS string\) .*\{`, "$0 if w.flightdeck != nil { w.flightdeck.add(dataB, dataS) }"},
	{"server.go", `(?s)(\nfunc \(sh serverHandler\) ServeHTTP\(.*?\n\t)handler\.ServeHTTP\(rw, req\)`, "${1}flightdeckServe(handler, rw, req)"},
	{"roundtrip.go", `return t\.roundTrip\(req\)`, "return flightdeckRoundTrip(t, req)"},
}

var (
	ownOverlay = regexp.MustCompile(`(^|\s)--?overlay\b`)
	oldGo      = regexp.MustCompile(`^go1\.1?\d(\.|$)`)
)

type goPackage struct {
	ImportPath, Dir string
	GoFiles         []string
}

func injectGo(ctx context.Context, c launchjson.Config, run Run) (string, error) {
	if mode := c.Text("mode"); mode != "" && mode != "debug" && mode != "auto" && mode != "test" {
		return "", errors.New("it is a prebuilt binary, and the tracer goes in as a Go service is built")
	}
	tool, dir, target := adapters.GoBuild(c)
	output, err := runTool(ctx, c, dir, tool, "env", "-json", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOVERSION")
	var env struct{ GOROOT, GOMODCACHE, GOFLAGS, GOVERSION string }
	if err == nil {
		err = json.Unmarshal([]byte(output), &env)
	}
	flags := c.List("buildFlags")
	switch {
	case err != nil:
		return "", err
	case ownOverlay.MatchString(env.GOFLAGS + " " + strings.Join(flags, " ")):
		return "", errors.New("it has its own -overlay, and Go allows only one")
	case oldGo.MatchString(env.GOVERSION):
		return "", fmt.Errorf("the tracer needs Go 1.20 or later, and this is %s", env.GOVERSION)
	case store.Within(env.GOMODCACHE, env.GOROOT):
		return "", fmt.Errorf("%s was downloaded by the go command, and such a toolchain takes no overlay: install it", env.GOVERSION)
	}
	list := slices.Concat([]string{tool, "list", "-e", "-deps", "-json=ImportPath,Dir,GoFiles", fmt.Sprint("-test=", c.Text("mode") == "test")}, flags, []string{target})
	output, err = runTool(ctx, c, dir, list...)
	if err != nil {
		return "", err
	}
	replaced, err := goOverlay(output, store.Resolve(c.Text("cwd")), run.Execution, env.GOROOT, env.GOMODCACHE)
	if err != nil {
		return "", err
	}
	file, err := writeOverlay(cacheDir("overlays", store.Key(run.Redirects)), replaced)
	c["buildFlags"] = append(flags, "-overlay="+file)
	return "", err
}

// goOverlay gives the new content of each file, from the output of go list.
func goOverlay(listed, cwd string, execution bool, notOwn ...string) (map[string][]byte, error) {
	replaced, traced := map[string][]byte{}, false
	for packages := json.NewDecoder(strings.NewReader(listed)); packages.More(); {
		var p goPackage
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		if p.ImportPath == "net/http" {
			if err := patchHTTP(p.Dir, replaced); err != nil {
				return nil, err
			}
			traced = true
		}
		foreign := slices.ContainsFunc(append(notOwn, filepath.Join(cwd, "vendor")), func(folder string) bool { return store.Within(folder, p.Dir) })
		if !execution || foreign || p.Dir == "" || !store.Within(cwd, store.Resolve(p.Dir)) || strings.Contains(filepath.ToSlash(p.Dir), "/vendor/"+p.ImportPath) {
			continue
		}
		for _, name := range p.GoFiles {
			file := filepath.Join(p.Dir, name)
			if source, err := os.ReadFile(file); err == nil {
				if probed := probeGo(file, source); probed != nil {
					replaced[file] = probed
				}
			}
		}
	}
	if !traced {
		return nil, errors.New("it does not use net/http")
	}
	return replaced, nil
}

func patchHTTP(dir string, replaced map[string][]byte) (err error) {
	for _, patch := range httpPatches {
		file, find := filepath.Join(dir, patch.file), regexp.MustCompile(patch.find)
		if replaced[file] == nil {
			replaced[file], err = os.ReadFile(file)
			if err != nil {
				return err
			}
		}
		if !find.Match(replaced[file]) {
			return errors.New("this Go's net/http is laid out in a way that the tracer does not know")
		}
		replaced[file] = find.ReplaceAll(replaced[file], []byte(patch.with))
	}
	files, _ := sourcesOf("golang")
	for name, content := range files {
		replaced[filepath.Join(dir, name)] = bytes.TrimPrefix(content, []byte("//go:build flightdeck_overlay"))
	}
	return nil
}

func writeOverlay(dir string, replaced map[string][]byte) (string, error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, content := range replaced {
		overlay.Replace[file] = filepath.Join(dir, store.Key(file)+".go")
		if err := writeIfChanged(overlay.Replace[file], content); err != nil {
			return "", err
		}
	}
	text, _ := json.Marshal(overlay)
	file := filepath.Join(dir, "overlay.json")
	return file, writeIfChanged(file, text)
}
