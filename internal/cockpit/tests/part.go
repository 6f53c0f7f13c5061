package tests

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"flightdeck/internal/cockpit/host"
	"flightdeck/internal/dotnet"
	"flightdeck/internal/dotnet/testrun"
)

// maxHosts bounds the hosts that one run starts for a suite whose tests keep crashing or hanging.
const maxHosts = 5

// Protocol is the way in which a test project is run.
type Protocol string

// The protocols.
const (
	VSTest   Protocol = "VSTest"
	Platform Protocol = "Microsoft.Testing.Platform"
)

// targetProperties are what MSBuild is asked about a test project.
var targetProperties = []string{
	"IsTestProject", "IsTestingPlatformApplication", "EnableMSTestRunner", "DisableTestingPlatformServerCapability",
	"RunSettingsFilePath", "VSTestSetting", "NETCoreSdkVersion",
}

func property(target dotnet.Target, name string) string {
	return strings.TrimSpace(target.Properties[strings.ToLower(name)])
}

// protocolOf chooses as the SDK does, and gives "" for a project that is no test project. MSTest before 3.7 does not
// tell the SDK that it makes a Testing Platform program, which matters only where VSTest cannot run the project.
func protocolOf(target dotnet.Target) Protocol {
	is := func(name string) bool { return strings.EqualFold(property(target, name), "true") }
	serves := target.RunCommand != "" && !is("DisableTestingPlatformServerCapability")
	switch {
	case serves && is("IsTestingPlatformApplication"):
		return Platform
	case serves && is("EnableMSTestRunner") && !liesBeside(target, "testhost.dll"):
		return Platform
	case is("IsTestProject"):
		return VSTest
	}
	return ""
}

func liesBeside(target dotnet.Target, name string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(target.Assembly), name))
	return err == nil
}

// part is one suite's share of a run.
type part struct {
	*execution
	suite *suite

	// These are under Tests.mu. whole says that the runner is to run all that it finds.
	chooses func(*Test) bool
	whole   bool
	basis   *basis

	// These are set before the part runs.
	target      dotnet.Target
	protocol    Protocol
	runSettings testrun.Settings
}

// prepare takes in what the build has made, and reports whether that can be run.
func (p *part) prepare(request dotnet.Request, target dotnet.Target) bool {
	p.target, p.protocol = target, protocolOf(target)
	switch {
	case p.protocol == "":
		p.note("%s is left out, since MSBuild does not call it a test project: "+
			"it needs the package Microsoft.NET.Test.Sdk, or a framework that brings its own runner", p.suite.title)
		return false
	case !runsHere(target.Framework):
		p.note("%s is left out, since it runs only on Windows", p.suite.title)
		return false
	}
	var err error
	p.runSettings, err = p.Tests.runSettings(p.options, target)
	if err != nil {
		p.fail(err)
		return false
	}
	inputs := p.builder.Inputs(request)
	if len(inputs.Files) > 0 {
		inputs.Add(cmp.Or(p.runSettings.File, filepath.Join(p.host.Root, ".runsettings")))
	}
	p.change(func() {
		p.basis, p.suite.assembly, p.suite.view = &basis{inputs: inputs}, target.Assembly, nil
		if p.runSettings.String() != p.suite.runSettings { // they can change which cases there are
			p.suite.runSettings, p.suite.complete = p.runSettings.String(), fileStamp{}
		}
	})
	p.Recheck()
	return true
}

// leave ends the part's hold on its suite, whose tests then no longer show as running.
func (p *part) leave() {
	p.change(func() {
		p.suite.waiting, p.suite.view = host.Without(p.suite.waiting, func(other *part) bool { return other == p }), nil
	})
}

// run runs the part's tests. After a crash or a hang, a new host runs those that are left.
func (p *part) run(ctx context.Context) {
	defer p.leave()
	if ctx.Err() != nil || p.hostTurn.take(ctx) != nil {
		return
	}
	defer p.hostTurn.giveBack()
	if p.request.discover {
		p.discover(ctx)
		return
	}
	chooses, discovered := p.chooses, false
	for n := range maxHosts {
		var cases []testrun.Case
		if n > 0 || !p.whole {
			var current bool
			p.change(func() { cases, current = p.suite.casesFor(chooses) })
			if !discovered && (!current || len(cases) == 0) {
				discovered = p.discover(ctx)
				if !discovered {
					return
				}
				p.change(func() { cases, _ = p.suite.casesFor(chooses) })
			}
			if len(cases) == 0 {
				return
			}
		}
		if ctx.Err() != nil || !p.runHost(ctx, cases, chooses) {
			return
		}
		chooses = func(test *Test) bool { return p.chooses(test) && !test.Explicit && !p.hasEnded(test) }
	}
}

// hasEnded reports whether a test has a result from this run.
func (p *part) hasEnded(test *Test) bool {
	last := p.suite.outcomeOf(test)
	return last != nil && last.Run == p.number && last.State != NotRun
}
