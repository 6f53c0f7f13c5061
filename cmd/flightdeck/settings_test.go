//go:build !headless

package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/cockpit/debug"
	"flightdeck/internal/cockpit/preferences"
	"flightdeck/internal/store/settings"
	"flightdeck/internal/testkit/rig"
	"flightdeck/manager"
)

func TestSettingsReference(t *testing.T) {
	code := func(text string) string { return strings.ReplaceAll("`"+text+"`", "``", "") }
	checkReference(t, "settings.md", "Settings", func(page *strings.Builder) {
		page.WriteString("\nEvery key of [settings.toml](../settings.md). A variable outranks the files.\n")
		for _, table := range settings.Catalog {
			fmt.Fprintf(page, "\n## `%s`\n\n%s| Key | Default | Means | Variable |\n|---|---|---|---|\n", table.Header,
				strings.TrimLeft(table.About+"\n\n", "\n"))
			for _, key := range table.Keys {
				means := key.Means
				if key.Example != "" {
					means += ". For example " + code(key.Example)
				}
				fmt.Fprintf(page, "| %s | %s | %s | %s |\n", code(key.Name), code(key.Default), means, code(key.Variable))
			}
		}
	})
}

func TestTheSettingsReferenceHasEachKeyThatIsRead(t *testing.T) {
	var listed, read []string
	for _, table := range settings.Catalog {
		if table.Free {
			continue
		}
		listed = append(listed, strings.Split(table.Path(), ".")...)
		for _, key := range table.Keys {
			listed = append(listed, key.Name)
		}
	}
	for _, dir := range []string{"manager", "ui/shell", "pfd/*", "mfd/*", "internal/cockpit/*"} {
		files, _ := filepath.Glob(rig.Repo(dir, "*.go"))
		for _, file := range files {
			for _, tag := range regexp.MustCompile(`toml:"(\w+)"`).FindAllStringSubmatch(rig.Read(t, file), -1) {
				read = append(read, tag[1])
			}
		}
	}
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	listed, read = set(append(listed, "keys")), set(read)
	if !slices.Equal(listed, read) {
		t.Errorf("settings.Catalog lists\n%v\nbut the code reads\n%v", listed, read)
	}
}

func TestTheSettingsReferenceHasTheRealDefaults(t *testing.T) {
	var defaults, examples string
	for _, table := range settings.Catalog {
		examples += table.Header + "\n"
		for _, key := range table.Keys {
			examples += key.Name + " = " + cmp.Or(key.Example, key.Default) + "\n"
			if key.Default != "" {
				defaults += table.Path() + "." + key.Name + " = " + key.Default + "\n"
			}
		}
	}
	// with returns the settings that a cockpit reads from a file. For the empty text, the file is the one that Ctrl+,
	// creates.
	with := func(text string) (debug.Settings, *manager.Config) {
		dir := rig.Dir(t, nil)
		if text != "" {
			rig.Write(t, settings.WorkspaceFile(dir), text)
		}
		rig.Must(t, settings.Ensure(settings.WorkspaceFile(dir)))
		c, err := cockpit.Open(cockpit.Options{Path: dir, Trusted: true})
		rig.Must(t, err)
		defer c.Close()
		for _, alert := range c.Alerts.Get() {
			if strings.HasPrefix(alert.Key, "settings") {
				t.Error(alert.Text)
			}
		}
		config, err := manager.Load(c.Settings.Get())
		rig.Must(t, err)
		return c.Debug.Limits(), config
	}
	with(examples)
	const bare = "[[agent.roslyn_mcp.profiles]]\nid = 'Bare'\n"
	with("")
	realDebug, realMaps := with(bare)
	debug, maps := with(defaults + bare)
	if !reflect.DeepEqual(debug, realDebug) || !reflect.DeepEqual(maps, realMaps) ||
		!strings.Contains(defaults, fmt.Sprintln("font_size =", preferences.DefaultFontSize)) {
		t.Errorf("the catalog's defaults are not those in force:\n%+v\n%+v\n%+v\n%+v", debug, realDebug, maps, realMaps)
	}
}
