package shell

import (
	"slices"
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"
)

func TestAltGrIsNoShortcut(t *testing.T) {
	const both = glfw.ModControl | glfw.ModAlt
	for name, c := range map[string]struct {
		mods  glfw.ModifierKey
		held  []glfw.Key
		types bool
	}{
		"AltGr":                  {both, []glfw.Key{glfw.KeyRightAlt}, true},
		"AltGr and Shift":        {both | glfw.ModShift, []glfw.Key{glfw.KeyRightAlt, glfw.KeyLeftShift}, true},
		"Ctrl and the left Alt":  {both, []glfw.Key{glfw.KeyLeftControl, glfw.KeyLeftAlt}, false},
		"Ctrl and the right Alt": {both, []glfw.Key{glfw.KeyRightControl, glfw.KeyRightAlt}, false},
		"a plain right Alt":      {glfw.ModAlt, []glfw.Key{glfw.KeyRightAlt}, false},
	} {
		if isAltGr(c.mods, func(key glfw.Key) bool { return slices.Contains(c.held, key) }) != c.types {
			t.Errorf("%s should type: %v", name, c.types)
		}
	}
}
