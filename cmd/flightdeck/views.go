//go:build !headless

package main

import (
	"flightdeck/internal/cockpit"
	"flightdeck/mfd"
	"flightdeck/mfd/agentview"
	"flightdeck/mfd/changesview"
	"flightdeck/mfd/efbview"
	"flightdeck/mfd/hopsview"
	"flightdeck/mfd/profilesview"
	"flightdeck/mfd/servicesview"
	"flightdeck/mfd/timelineview"
	"flightdeck/pfd"
	"flightdeck/pfd/agentstatus"
	"flightdeck/pfd/coverageview"
	"flightdeck/pfd/debugview"
	"flightdeck/pfd/documentsview"
	"flightdeck/pfd/flowview"
	"flightdeck/pfd/gitview"
	"flightdeck/pfd/hypothesesview"
	"flightdeck/pfd/imageview"
	"flightdeck/pfd/languageview"
	"flightdeck/pfd/launchview"
	"flightdeck/pfd/outputview"
	"flightdeck/pfd/packagesview"
	"flightdeck/pfd/projectsview"
	"flightdeck/pfd/recorderview"
	"flightdeck/pfd/reloadview"
	"flightdeck/pfd/solutionview"
	"flightdeck/pfd/terminalview"
	"flightdeck/pfd/testsview"
	"flightdeck/pfd/welcomeview"
	"flightdeck/ui/shell"
)

// pfdViews lists the views of the PFD. Panels and toolbar items appear in this order, from left to right.
func pfdViews(c *cockpit.Cockpit) shell.Builder {
	return pfd.New(func(w *pfd.Window) {
		explorer := solutionview.Add(w, c.Solution, c.Explorer, c.Documents, c.Build)
		projectsview.Add(w, explorer, c.Projects, c.Solution)
		editors := documentsview.Add(w, c.Documents, c.Preferences)
		imageview.Add(w, c.Documents)
		welcomeview.Add(w, c.Documents, c.Workspaces)
		languageview.Add(editors, c.Analysis, c.Documents, c.Preferences)
		output := outputview.Add(w)
		launchview.Add(w, c.Profiles)
		debugview.Add(w, output, c.Debug, c.Documents, c.Run)
		reloadview.Add(w, c.HotReload)
		hypothesesview.Add(w, c.Hypotheses, c.Documents)
		testsview.Add(w, c.Tests)
		terminalview.Add(w, c.Terminals, c.Preferences)
		explorer.AddMenu(terminalview.FolderMenu(c.Terminals))
		coverageview.Add(w, c.Coverage, c.Tests, c.Documents)
		recorderview.Add(editors, c.Recorder, c.Debug, c.Documents)
		flowview.Add(w, flowview.Model{
			Flow: c.Flow, Modes: c.Modes, Analysis: c.Analysis, Documents: c.Documents, Debug: c.Debug, Hops: c.Hops,
			Tests: c.Tests, Coverage: c.Coverage,
		})
		gitview.Add(editors, c.Git, c.Documents, c.Preferences)
		packagesview.Add(w, c.Packages)
		agentstatus.Add(w, c.Agents)
	})
}

// mfdViews lists the pages of the MFD, from left to right.
func mfdViews(c *cockpit.Cockpit) shell.Builder {
	return mfd.New(func(w *mfd.Window) {
		efbview.Add(w, c.EFB, c.Modes, c.Analysis, c.Documents, c.Coverage)
		page := servicesview.Add(w, c.Services, c.Documents)
		hopsview.Add(page, c.Hops, c.Services, c.Documents).OfferReplay(c.Recorder)
		profilesview.Add(w, c.Profiles, c.Solution, c.Run)
		agentview.Add(w, c.Agents, c.Documents, c.AppUI)
		changesview.Add(w, c.Changes, c.Documents)
		timelineview.Add(w, c.Recorder, c.Debug)
	})
}
