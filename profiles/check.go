package profiles

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flightdeck/internal/proc"
	"flightdeck/internal/store"
)

// defaultURL is where Kestrel listens unless it is told otherwise.
const defaultURL = "http://localhost:5000"

// Check finds what would make the launch fail. A certain failure is an error, and a possible one is added to Warnings.
func (p *Plan) Check(ctx context.Context) error {
	subject := "the target"
	if p.Profile != "" {
		subject = fmt.Sprintf("profile %q", p.Profile)
	}
	if !filepath.IsAbs(p.Program) || !isFile(p.Program) {
		return fail(CodeUnresolved, "%s: the program %s was not found; install it, or correct its path", subject, p.Program)
	}
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return fail(CodeUnresolved, "%s: the working directory %s does not exist; create it, or correct the profile",
			subject, p.Dir)
	}
	if _, err := p.browserURL(defaultURL); err != nil && p.launchBrowser {
		p.Warnings = append(p.Warnings, err.Error())
	}
	web, ownEndpoints := p.isWeb(), p.configures("endpoints", "urls")
	if err := p.checkPorts(); err != nil {
		if web && !ownEndpoints {
			return fail(CodePortInUse, "%s: %w", subject, err)
		}
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %v", subject, err))
	}
	secure := slices.IndexFunc(p.URLs, func(url string) bool { return parseEndpoint(url).scheme == "https" })
	if web && secure >= 0 && !p.configures("certificate") && !p.sdk.HasDevCertificate(ctx) {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"%s needs the HTTPS development certificate, which is missing or expired: run `dotnet dev-certs https "+
				"--trust`, or use an http URL.", p.URLs[secure]))
	}
	return nil
}

// isWeb reports whether the program runs on ASP.NET Core.
func (p *Plan) isWeb() bool {
	config, _ := store.Read(p.runtimeConfig())
	return bytes.Contains(config, []byte("Microsoft.AspNetCore.App"))
}

// configures reports whether the program's own settings seem to have one of
// these keys, which would outrank the profile.
func (p *Plan) configures(keys ...string) bool {
	environment := p.Env["ASPNETCORE_ENVIRONMENT"]
	var settings []string
	for _, name := range []string{"appsettings.json", "appsettings." + environment + ".json"} {
		text, _ := store.ReadText(filepath.Join(p.Dir, name))
		settings = append(settings, strings.ToLower(string(text)))
	}
	for _, variable := range p.Command().Env {
		if name, _, _ := strings.Cut(strings.ToLower(variable), "="); strings.Contains(name, "kestrel") {
			settings = append(settings, strings.NewReplacer("__", `"`, ":", `"`).Replace(name))
		}
	}
	all := strings.Join(settings, "\n")
	return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(all, `"`+key) })
}

func (p *Plan) checkPorts() error {
	for _, url := range p.URLs {
		at := parseEndpoint(url)
		if !slices.ContainsFunc(at.addresses(), inUse) {
			continue
		}
		holder := "another program"
		if pid, name := proc.Listener(at.port); pid != 0 {
			holder = fmt.Sprintf("%s (process %d)", name, pid)
		}
		return fmt.Errorf("port %d of %s is in use by %s; stop it, or change the profile's application_urls", at.port, url, holder)
	}
	return nil
}

// inUse tries to listen on the address. Unlike connecting, that does not disturb a server that is there.
func inUse(address string) bool {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		_ = listener.Close()
	}
	return proc.AddressInUse(err)
}
