// Package tracer puts a tracer into a service as it is launched. The tracers are
// in the folders beside this file, one for each language, and are unpacked or
// compiled into the user's cache. Nothing is written into the service's own folders.
package tracer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
)

//go:embed dotnet golang java node php python
var sources embed.FS

const tokenVariable = "FLIGHTDECK_HOPS_TOKEN"

// Run holds what a tracer needs to know about one run of a service.
type Run struct {
	// Address is the collector's address, and Token is the token that the collector gave this run.
	Address, Token string
	// Redirects is the path of the file that holds tracing.Rules. The file exists only while there are redirects.
	Redirects string
	Execution bool
	// Project is a folder whose .NET projects count as the service's own code, in addition to the code under the service's cwd.
	Project string
	// F5 says that the run was started with F5. A program that makes no HTTP calls is then left exactly as it is.
	F5 bool
	// Progress is told of slow steps.
	Progress func(string)
}

// Tracing says what a service reports. If the service does not report everything, Reason says why.
type Tracing struct {
	Hops      bool   `json:"hops"`
	Execution bool   `json:"execution"`
	Reason    string `json:"reason,omitempty"`
}

// An injector adds a tracer to a copy of the configuration. If no execution can be recorded, it gives the reason.
type injector func(context.Context, launchjson.Config, Run) (noExecution string, err error)

var injectors = map[string]injector{
	launchjson.DotNet: injectDotNet, launchjson.Node: injectNode, launchjson.Python: injectPython,
	launchjson.Go: injectGo, launchjson.Java: injectJava, launchjson.PHP: injectPHP,
}

// Inject adds the tracer to a configuration. Where that cannot be done, the service runs untraced.
func Inject(ctx context.Context, c launchjson.Config, run Run) Tracing {
	if c.Attaches() {
		return Tracing{Reason: "it is attached to, so it was started without the tracer"}
	}
	if c.Remote() {
		return Tracing{Reason: "it runs through a pipeTransport, where the tracer cannot follow"}
	}
	offerCollector(c, run)
	inject := injectors[c.Kind()]
	if inject == nil {
		return Tracing{Reason: fmt.Sprintf("there is no tracer for the type %q", c.Text("type"))}
	}
	traced := maps.Clone(c)
	noExecution, err := inject(ctx, traced, run)
	if err != nil {
		return Tracing{Reason: err.Error()}
	}
	maps.Copy(c, traced)
	c.SetEnv("FLIGHTDECK_HOPS_ADDRESS", run.Address)
	c.SetEnv(tokenVariable, run.Token)
	c.SetEnv("FLIGHTDECK_HOPS_REDIRECTS", run.Redirects)
	if !run.Execution {
		noExecution = "execution recording is switched off"
	} else if noExecution == "" && c.Kind() != launchjson.DotNet {
		c.SetEnv("FLIGHTDECK_HOPS_ROOT", store.Resolve(c.Text("cwd")))
	}
	return Tracing{Hops: true, Execution: noExecution == "", Reason: noExecution}
}

// variable gives an environment variable as the service would see it.
func variable(c launchjson.Config, name string) string {
	if _, named := c.Object("env")[name]; named {
		return c.Env()[name]
	}
	return os.Getenv(name)
}

const pathSeparator = string(os.PathListSeparator)

func joined(separator, first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}

func cacheDir(elements ...string) string {
	// Debuggers are told to skip these files, and know them by their real paths.
	return filepath.Join(append([]string{store.Resolve(store.CacheDir()), "tracers"}, elements...)...)
}

// sourcesOf gives a tracer's files by their names within its folder, and a version that is a hash of their content.
func sourcesOf(language string) (files map[string][]byte, version string) {
	files = map[string][]byte{}
	hash := sha256.New()
	_ = fs.WalkDir(sources, language, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := sources.ReadFile(name)
			files[strings.TrimPrefix(name, language+"/")] = content
			_, _ = fmt.Fprintf(hash, "%s %d %s", name, len(content), content)
		}
		return nil
	})
	return files, fmt.Sprintf("%s-%x", language, hash.Sum(nil)[:8])
}

// unpack puts a tracer's files into a folder of the cache, and mends any that have been damaged there.
func unpack(language, within string) (dir string, err error) {
	files, version := sourcesOf(language)
	for name, content := range files {
		err = errors.Join(err, writeIfChanged(cacheDir(version, filepath.FromSlash(path.Join(within, name))), content))
	}
	return cacheDir(version, within), err
}

func writeIfChanged(file string, content []byte) error {
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return store.Write(file, content)
}

// runTool runs a command of the service's toolchain in the service's environment.
func runTool(ctx context.Context, c launchjson.Config, dir string, words ...string) (string, error) {
	var out, errs strings.Builder
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, c.Environ(), &out, &errs
	if err := proc.Run(ctx, cmd); err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(errs.String()), "\n")
		return "", fmt.Errorf("%s failed: %s", filepath.Base(words[0]), cmp.Or(first, err.Error()))
	}
	return out.String(), nil
}
