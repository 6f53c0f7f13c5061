package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"flightdeck/internal/store"
	"flightdeck/internal/store/settings"
	"flightdeck/ui"
)

var modifierOrder = []string{"Ctrl", "Shift", "Alt", "Super"}

// keyNames maps each accepted spelling, in lower case, to the usual one.
var keyNames = func() map[string]string {
	names := map[string]string{
		"control": "Ctrl", "cmd": "Ctrl", "option": "Alt", "win": "Super", "meta": "Super", "plus": "=", "+": "=",
		"minus":  "-",
		"return": "Enter", "esc": "Escape", "del": "Delete", "ins": "Insert", "pgup": "PageUp", "pgdn": "PageDown",
	}
	for _, name := range append(slices.Collect(maps.Values(namedKeys)), modifierOrder...) {
		names[strings.ToLower(name)] = name
	}
	return names
}()

// normalKeys converts keys such as "shift+ctrl+p" to their standard spelling, "Ctrl+Shift+P".
func normalKeys(keys string) (string, error) {
	steps := strings.Fields(strings.ReplaceAll(keys, " + ", "+"))
	if len(steps) == 0 || len(steps) > 2 {
		return "", fmt.Errorf("%q is not a key: write one such as \"Ctrl+Shift+P\" or \"Ctrl+K Ctrl+C\"", keys)
	}
	for i, step := range steps {
		normal, err := normalStep(step)
		if err != nil {
			return "", err
		}
		steps[i] = normal
	}
	return strings.Join(steps, " "), nil
}

func normalStep(step string) (string, error) {
	parts := strings.Split(strings.ToLower(strings.Replace(step, "++", "+plus", 1)), "+")
	last := len(parts) - 1
	key, named := keyNames[parts[last]]
	if !named && utf8.RuneCountInString(parts[last]) == 1 {
		key = strings.ToUpper(parts[last])
	}
	if key == "" || slices.Contains(modifierOrder, key) {
		return "", fmt.Errorf("%q does not end in a key, such as P, F5 or PageUp", step)
	}
	held := map[string]bool{}
	for _, part := range parts[:last] {
		if !slices.Contains(modifierOrder, keyNames[part]) {
			return "", fmt.Errorf("%q in %q is not Ctrl, Shift, Alt or Super", part, step)
		}
		held[keyNames[part]] = true
	}
	modifiers := slices.DeleteFunc(slices.Clone(modifierOrder), func(m string) bool { return !held[m] })
	return strings.Join(append(modifiers, key), "+"), nil
}

// rebind applies the [keys] tables of the settings. On an error, which names
// the line, the keys stay as they were.
func (c *Commands) rebind(layers settings.Layers) error {
	rebound := map[string][]string{}
	for _, layer := range layers {
		var file struct {
			Keys map[string]any `toml:"keys"`
		}
		if err := layer.Decode(&file); err != nil {
			return err
		}
		if id, err := c.readBindings("", file.Keys, rebound); err != nil {
			return &store.Problem{
				File: layer.File, Line: layer.LineOf("keys." + id), Message: fmt.Sprintf("keys: %s: %v", id, err),
			}
		}
	}
	c.rebound, c.byKeys = rebound, nil
	return nil
}

func (c *Commands) readBindings(prefix string, table map[string]any, into map[string][]string) (faulty string, err error) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		id := prefix + name
		if nested, ok := table[name].(map[string]any); ok { // the id was written without quotes
			if faulty, err := c.readBindings(id+".", nested, into); err != nil {
				return faulty, err
			}
			continue
		}
		if c.find(id) == nil {
			return id, fmt.Errorf("there is no such command; Help: Keys lists them")
		}
		into[id], err = readKeys(table[name])
		if err != nil {
			return id, err
		}
	}
	return "", nil
}

func readKeys(value any) ([]string, error) {
	values, isList := value.([]any)
	if !isList && value != "" {
		values = []any{value}
	}
	var keys []string
	for _, one := range values {
		normal, err := normalKeys(fmt.Sprint(one))
		if err != nil {
			return nil, err
		}
		keys = append(keys, normal)
	}
	return keys, nil
}

func followKeys(w *Window) {
	ui.Watch(w.Surface, w.Host.Settings.Topic, func(layers settings.Layers) {
		w.Host.Alerts.Report("settings:keys", w.Commands.rebind(layers))
	})
}
