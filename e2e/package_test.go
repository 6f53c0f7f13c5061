package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flightdeck/internal/testkit/rig"
)

// installPackage makes the Linux packages, and from then on runs the archive's
// program with an empty home. The cache stays, or the C# programs would be compiled again.
func (d *desk) installPackage() {
	d.t.Helper()
	dist, home := d.t.TempDir(), d.t.TempDir()
	trim := "TRIMPATH=" + strconv.FormatBool(rig.Long()) // trimming compiles OpenGL's bindings again
	made := strings.Fields(d.run("env", "DIST="+dist, trim, rig.Repo("scripts", "package.sh"), "linux"))
	archive, deb := made[len(made)-2], made[len(made)-1]
	d.run("tar", "-xzf", archive, "-C", dist, "--strip-components=1")
	listed := d.run("dpkg-deb", "--contents", deb)
	for _, file := range []string{
		"share/applications/flightdeck.desktop", "share/icons/hicolor/256x256/apps/flightdeck.png",
		"share/bash-completion/completions/flightdeck",
	} {
		if info, err := os.Stat(filepath.Join(dist, file)); err != nil || info.Size() == 0 ||
			!strings.Contains(listed, "./usr/"+file) {
			d.t.Errorf("a package lacks %s", file)
		}
	}
	if rig.Long() && strings.Contains(rig.Read(d.t, filepath.Join(dist, "flightdeck")), rig.Repo("cmd")) {
		d.t.Error("the program holds paths of this machine")
	}
	d.program, d.env = filepath.Join(dist, "flightdeck"), append(d.env, "HOME="+home)
}
