package agent_test

import (
	"os"
	"path/filepath"
	"testing"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/agenttest"
	"flightdeck/internal/testkit/rig"
)

func TestAMistakeInTheSettingsNeverLiftsReadOnly(t *testing.T) {
	for content, readOnly := range map[string]bool{
		"[agent]\nread_only = true\n[editor\n":                         true,
		"agent = { read_only = true }\nfont size = 3\n":                true,
		"[agent]\nread_only = ture\n":                                  true,
		"[agent]\nread_only = 'true'\n":                                true,
		"[agent]\nread_only = true\nallowed_paths = '/one'\n":          true,
		"[agent]\nread_only = false\nread_only = true\n":               true,
		"[agent]\nread_only = false\n[editor\n":                        false,
		"[agent]\n# read_only = true\n[editor\n":                       false,
		"[agent]\nread_only = true\nsession_timeout_seconds = 'ten'\n": true,
	} {
		dir := notes(t)
		for _, file := range []string{settings.UserFile(), settings.WorkspaceFile(dir)} {
			running, _ := agenttest.Open(t, dir)
			rig.Write(t, file, content)
			restarted, _ := agenttest.Open(t, dir)
			for _, agent := range []*agenttest.Client{running, restarted} {
				if answer := agent.Try("open_file", openNotes); (answer.Text("code") == "read_only") != readOnly {
					t.Errorf("%q in %s gave %s", content, file, answer)
				}
			}
			rig.Must(t, os.Remove(file))
			restarted.Call("open_file", openNotes)
		}
	}
}

func TestNothingIsWrittenOutOfTheWorkspaceThroughASymlink(t *testing.T) {
	const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>`
	for _, links := range [][]string{
		{store.SharedFolder},
		{store.SharedFolder + "/debug-hypotheses.json", store.SharedFolder + "/launch-profiles.toml"},
	} {
		dir, outside := rig.Dir(t, map[string]string{"App.csproj": project, "notes.txt": "one\n"}), t.TempDir()
		for _, link := range links {
			rig.Must(t, store.MakeDir(filepath.Dir(filepath.Join(dir, link))))
			rig.Must(t, os.Symlink(filepath.Join(outside, filepath.Base(link)), filepath.Join(dir, link)))
		}
		agent, _ := agenttest.Open(t, dir)
		agent.Refused("path_not_allowed", "add_hypothesis", agenttest.Args{"text": "x"})
		agent.Refused("path_not_allowed", "set_launch_profile", agenttest.Args{"profile_name": "App"})

		agent.Call("apply_edit", insertNote)
		rig.Must(t, os.Remove(filepath.Join(dir, "notes.txt")))
		rig.Must(t, os.Symlink(filepath.Join(outside, "notes.txt"), filepath.Join(dir, "notes.txt")))
		agent.Refused("path_not_allowed", "save_file", nil)
		if written, _ := os.ReadDir(outside); len(written) > 0 {
			t.Errorf("%v was written outside", written)
		}
	}
}
