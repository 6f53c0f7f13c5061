//go:build !headless

package main

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"flightdeck/internal/cockpit"
	"flightdeck/internal/testkit/rig"
	"flightdeck/internal/testkit/viewtest"
)

func openAllViews(t *testing.T) (*cockpit.Cockpit, *viewtest.Screen) {
	c := viewtest.Cockpit(t, rig.Dir(t, map[string]string{"a.cs": "class A { }\n"}))
	return c, viewtest.Open(t, c, pfdViews(c), mfdViews(c))
}

// TestEveryCommandRuns finds a command whose view passes the wrong arguments, or needs something that is not there.
func TestEveryCommandRuns(t *testing.T) {
	rig.Slow(t)
	c, s := openAllViews(t)
	leavesTheWindows := []string{"file.quit", "file.openDemo", "file.trust", "window.tearOff"}
	for _, withFile := range []bool{false, true} {
		for _, command := range s.Commands.All() {
			if slices.Contains(leavesTheWindows, command.ID) {
				continue
			}
			if withFile {
				rig.Must(t, c.Documents.Open("a.cs", 1, 7))
			}
			s.Run(command.ID)
			for overlays := s.Front().Canvas().Overlays(); overlays.Top() != nil; {
				overlays.Top().Hide()
			}
		}
	}
	c.Close() // it waits for the commands that run in the background
	for _, alert := range c.Alerts.Get() {
		if alert.Key == "panic" {
			t.Error(alert.Text)
		}
	}
}

func TestEveryCommandThatNeedsArgumentsHasAViewThatSuppliesThem(t *testing.T) {
	c, s := openAllViews(t)
	for _, declared := range c.Commands.All() {
		if declared.ID != "" && needsArguments(declared.Arguments) && !s.Commands.Prompts(declared.ID) {
			t.Errorf("no view calls Prompt for %s, so its key would run it with empty arguments", declared.ID)
		}
	}
}

func needsArguments(arguments reflect.Type) bool {
	return arguments.Kind() != reflect.Struct ||
		slices.ContainsFunc(reflect.VisibleFields(arguments), func(f reflect.StructField) bool {
			return !f.Anonymous && !strings.Contains(f.Tag.Get("json"), "omitempty")
		})
}
