package dotnet

// hostRequest is one run of MSBuild in the build host.
type hostRequest struct {
	Arguments []string
	Directory string
	// Record asks for hostReply.Projects, and Define also for hostReply.Definition.
	Record, Define bool
}

// hostReply is MSBuild's own account of a build. Its paths are absolute, and the SDK's files are left out.
type hostReply struct {
	ExitCode int
	// LoadedUserCode says that the host has loaded an assembly which the next build may replace.
	LoadedUserCode bool
	// Projects lists each project after those that it refers to.
	Projects   []recordedProject
	Definition *recordedDefinition
}

// projectFacts is what a build tells of one project, apart from the files that it used.
type projectFacts struct {
	File string
	// Properties are the global properties with which MSBuild built the project.
	Properties map[string]string
	// Doubt, if set, says why the project may depend on more than was recorded.
	Doubt string
	// Unlisted names a target that ran, so its inputs are not known yet. MSBuild will list them at the next build, when
	// it skips the target.
	Unlisted string
	// Entangled says that the project can be built only together with the others.
	Entangled bool
	Assembly  string
	// Shape is the name, version and references of Assembly. Apart from compiling against the assembly, the projects that
	// refer to this one read only that.
	Shape  string
	Copies []struct{ From, To string }
}

type recordedProject struct {
	projectFacts
	Uses []fileUse
}

// fileUse is a file that was named by a target or task.
type fileUse struct {
	Path string
	// Existed says that the file was there when the build first named it.
	Existed, Written bool
	// Linked says that a .resx links to the file.
	Linked bool
	// LastRead is when the file was last given to a step that may depend on its content, in Unix milliseconds, or 0.
	LastRead int64
}

// recordedDefinition is what the evaluation and the restore of the projects depend on.
type recordedDefinition struct {
	Doubt     string
	ReadsDate bool
	// Files are the projects, their imports, and NuGet's settings and results.
	Files []string
	// Packages holds one file of each package, which NuGet writes whenever it unpacks the package.
	Packages []string
	// Variables are the properties that the projects read. An environment variable can set any of them.
	Variables []string
	// Generated are the folders that the build writes, and Restored the folders and files that the restore writes.
	Generated, Restored []string
	// Probes are the paths whose existence was tested.
	Probes []string
	// Listings are the folders that were listed.
	Listings []wildcard
	// Wildcards match files at any depth. The SDK's own wildcard for None items is not among them.
	Wildcards []wildcard
	Items     []item
}

// wildcard stands for the names in a folder that match a pattern such as *.cs.
type wildcard struct{ Dir, Pattern string }

// item is a file that the evaluation of a project names.
type item struct {
	Project, Path string
	// Idle says that the item is a None item which is not copied. Any file that merely lies in the project's folder is one.
	Idle bool
}
