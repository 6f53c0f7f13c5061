package dotnet

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store"
)

// Application is what the files beside a built program say about it.
type Application struct {
	// Assembly is the managed code: for an apphost, the dll beside it.
	Assembly string
	// Type is "gui" or "console", or empty if the program is not a .NET application.
	Type string
	// RuntimeMajor is the version of .NET that it asks for, or 0.
	RuntimeMajor int
}

// uiToolkitPackage matches the packages with which a program opens windows without the Windows desktop framework.
var uiToolkitPackage = regexp.MustCompile(`"(Avalonia(\.Desktop)?|Microsoft\.WindowsAppSDK|Microsoft\.Maui\.Controls|GtkSharp|GirCore\.Gtk-4\.0|Eto\.Forms|Uno\.WinUI)/`)

// Inspect describes a dll or an apphost. A name that ends in .exe finds the dll on any platform, even where the apphost
// has no such extension.
func Inspect(program string) Application {
	app, stem := Application{Assembly: program}, program
	if ext := filepath.Ext(program); strings.EqualFold(ext, ".exe") || strings.EqualFold(ext, ".dll") {
		stem = strings.TrimSuffix(program, ext)
	}
	config, err := store.ReadText(stem + ".runtimeconfig.json")
	if err != nil {
		return app
	}
	if _, err := os.Stat(stem + ".dll"); err == nil {
		app.Assembly = stem + ".dll"
	}
	app.Type = "console"
	for _, f := range requiredFrameworks(config) {
		if strings.HasPrefix(f.Name, "Microsoft.WindowsDesktop.App") || strings.Contains(f.Name, "Avalonia") {
			app.Type = "gui"
		}
		major, _, _ := strings.Cut(f.Version, ".")
		app.RuntimeMajor, _ = strconv.Atoi(major)
	}
	if dependencies, _ := store.ReadText(stem + ".deps.json"); uiToolkitPackage.Match(dependencies) ||
		callsGTK(stem, dependencies) {
		app.Type = "gui"
	}
	return app
}

// ownProject matches a dependency in deps.json that was built with the program, and not restored as a package.
var ownProject = regexp.MustCompile(`"([^"/]+)/[^"]*":\s*\{\s*"type":\s*"project"`)

// gtkLibraries are the names by which a DllImport can refer to GTK.
var gtkLibraries = []string{"libgtk-3", "libgtk-4", "libgtk-x11", "gtk-3", "gtk-4"}

// callsGTK reports whether the program's own code imports GTK directly, without a package.
func callsGTK(stem string, dependencies []byte) bool {
	assemblies := []string{stem + ".dll"}
	for _, project := range ownProject.FindAllSubmatch(dependencies, -1) {
		assemblies = append(assemblies, filepath.Join(filepath.Dir(stem), string(project[1])+".dll"))
	}
	slices.Sort(assemblies)
	return slices.ContainsFunc(slices.Compact(assemblies), func(assembly string) bool {
		code, _ := store.Read(assembly)
		// A DllImport's name is stored in UTF-8, after the zero byte that ends the previous name. A string that is passed
		// to NativeLibrary is stored in UTF-16.
		return slices.ContainsFunc(gtkLibraries, func(library string) bool {
			return bytes.Contains(code, []byte("\x00"+library)) ||
				strings.HasPrefix(library, "lib") && bytes.Contains(code, []byte(strings.Join(strings.Split(library, ""), "\x00")))
		})
	})
}

// SourceCallsGTK reports whether a C# file in a project's folder names GTK's library. It needs no build. In a large
// project it looks only at the first files.
func SourceCallsGTK(dir string) (calls bool) {
	filesLeft := 300
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case calls || filesLeft == 0:
			return fs.SkipAll
		case entry.IsDir() && path != dir && slices.Contains([]string{"bin", "obj", "node_modules", ".git"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(path) == ".cs":
			filesLeft--
			code, _ := store.ReadText(path)
			calls = slices.ContainsFunc(gtkLibraries, func(library string) bool { return bytes.Contains(code, []byte(`"`+library)) })
		}
		return nil
	})
	return calls
}

type requiredFramework struct{ Name, Version string }

func requiredFrameworks(runtimeConfig []byte) []requiredFramework {
	var config struct {
		RuntimeOptions struct {
			Framework                      *requiredFramework
			Frameworks, IncludedFrameworks []requiredFramework
		}
	}
	_ = json.Unmarshal(runtimeConfig, &config) // the runtime reports a broken file better than we could
	options := config.RuntimeOptions
	if options.Framework != nil {
		return []requiredFramework{*options.Framework}
	}
	return append(options.Frameworks, options.IncludedFrameworks...)
}
