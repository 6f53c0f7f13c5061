package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"flightdeck/dap"
	"flightdeck/internal/cockpit"
	"flightdeck/internal/dotnet/workspace"
	"flightdeck/internal/recording"
	"flightdeck/internal/replay"
	"flightdeck/internal/store"
	"flightdeck/internal/system/launchjson"
	"flightdeck/internal/tracing/tracer"
)

func addRecordFlag(command *cobra.Command) {
	command.Flags().String("record", "", "record the run, and save the recording as `FILE`")
}

// recordingFile gives the file that --record names, or "". It fails before the run if the file could not be saved after it.
func recordingFile(cmd *cobra.Command) (string, error) {
	flag := cmd.Flag("record")
	if !flag.Changed {
		return "", nil
	} else if flag.Value.String() == "" {
		return "", usagef("--record needs the name of a file")
	}
	file, err := filepath.Abs(flag.Value.String())
	if err != nil {
		return "", err
	}
	return file, recording.CheckTarget(file)
}

func saveRecordings(cmd *cobra.Command, c *cockpit.Cockpit, file string) error {
	if file == "" {
		return nil
	}
	saved, err := c.Recorder.SaveAll(file)
	for _, name := range saved {
		cmd.PrintErrf("The recording is saved as %s. It holds the program's values, which may be secrets.\n", name)
	}
	return err
}

// openRecording opens the windows on a saved recording. Without --workspace, the source is looked for around the current
// folder, and then around the file.
func openRecording(cmd *cobra.Command, file string, trust bool) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	tape, err := recording.Load(file)
	if err != nil {
		return err
	}
	root := workspacePath(cmd)
	if !cmd.Flag("workspace").Changed {
		if root = tape.FindRoot(store.Resolve(root), filepath.Dir(file)); root == "" {
			return fmt.Errorf("%s: its source is neither around this folder nor around the file: name its workspace with --workspace", file)
		}
	}
	return openWindows(cmd.Context(), cockpit.Options{Path: root, Trusted: trust, GUI: true, Recording: file})
}

func editorStreams(cmd *cobra.Command) io.ReadWriter {
	return struct {
		io.Reader
		io.Writer
	}{cmd.InOrStdin(), cmd.OutOrStdout()}
}

// serveReplay is a debug adapter for another editor that shows a saved recording.
func serveReplay(cmd *cobra.Command, file string) error {
	root, err := workspace.Locate(workspacePath(cmd))
	if err != nil {
		return err
	}
	take, err := replay.Open(file, root)
	if err != nil {
		return err
	}
	replay.ServeAlone(editorStreams(cmd), take, "")
	return nil
}

// serveRecorded is a debug adapter for another editor that records its program, and so can step back.
func serveRecorded(cmd *cobra.Command, command *exec.Cmd) error {
	adapter, err := dap.Spawn(command)
	if err != nil {
		return err
	}
	defer func() { _ = adapter.Close() }()
	defer context.AfterFunc(cmd.Context(), func() { _ = adapter.Close() })()
	takes := make(chan *replay.Take, 1)
	replay.Serve(editorStreams(cmd), adapter, func(arguments json.RawMessage) (*replay.Take, json.RawMessage, error) {
		var config launchjson.Config
		if err := json.Unmarshal(arguments, &config); err != nil || config == nil || len(takes) > 0 {
			return nil, nil, os.ErrInvalid
		}
		config["type"] = launchjson.DotNet
		place := config.Text("workspaceFolder")
		if assembly, err := filepath.Abs(tracer.MainAssembly(config)); place == "" && err == nil {
			place = workspace.Enclosing(assembly, nil, func(string) string { return "" })
		}
		root := workspace.Load(place, "").Root
		replay.RemoveAbandoned(root)
		take, err := replay.Record(cmd.Context(), config, tracer.Recording{Root: root, Megabytes: replay.DefaultMegabytes})
		if err != nil {
			return nil, nil, fmt.Errorf("the program cannot be recorded: %w", err)
		}
		takes <- take
		arguments, err = json.Marshal(config)
		return take, arguments, err
	})
	if len(takes) == 0 {
		return nil
	}
	return (<-takes).Close()
}
