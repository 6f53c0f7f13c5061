package adapters

import "flightdeck/internal/system/launchjson"

// GoBuild gives the go command that builds a configuration, the folder that it runs in, and what it builds.
func GoBuild(c launchjson.Config) (tool, dir, target string) {
	dir, target = goPackage(c.Text("program"))
	return goTool(), dir, target
}

// Java gives the java command that runs a configuration.
func Java(c launchjson.Config) string { return javaCommand(c)[0] }
