package dotnet

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"flightdeck/internal/store"
)

// Application is what the files beside a built program say about it.
type Application struct {
	// Assembly is the managed code: for an apphost, the dll beside it.
	Assembly string
	// Type is "gui" or "console", or empty if it is no .NET application.
	Type string
	// RuntimeMajor is the version of .NET that it asks for, or 0.
	RuntimeMajor int
}

// A dependency on one of these opens windows without the Windows desktop framework.
var guiPackage = regexp.MustCompile(`"(Avalonia(\.Desktop)?|Microsoft\.WindowsAppSDK|Microsoft\.Maui\.Controls|GtkSharp|GirCore\.Gtk-4\.0|Eto\.Forms|Uno\.WinUI)/`)

// Inspect describes a dll or an apphost. A name that ends in .exe finds the dll
// on any platform, even where the apphost is not called so.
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
	if dependencies, _ := store.ReadText(stem + ".deps.json"); guiPackage.Match(dependencies) {
		app.Type = "gui"
	}
	return app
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
