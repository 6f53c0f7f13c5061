package git

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// foreignVariables would lead git to another repository, or change what a path means.
var foreignVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Command prepares git for the repository that holds dir. It switches off the file system monitor, through which the
// settings of an untrusted repository could start a program.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(foreignVariables, name)
	})
	return cmd
}

// Reader is Command for reading objects. It takes no lock and reaches no remote.
func Reader(dir string, args ...string) *exec.Cmd {
	cmd := Command(dir, append([]string{"--no-optional-locks"}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return cmd
}
