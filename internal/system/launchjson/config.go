// Package launchjson reads VS Code's launch.json, tasks.json, settings.json and
// .code-workspace files, with their variables and env files. It writes none of them.
package launchjson

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"flightdeck/internal/store/keyed"
)

// Config is a launch configuration or a task, as its JSON. Keys that Flightdeck
// does not know are kept, since they are the debug adapter's.
type Config map[string]any

// The kinds of configuration. Each kind covers several values of "type".
const (
	DotNet = "coreclr"
	Node   = "node"
	Python = "python"
	Go     = "go"
	Java   = "java"
	PHP    = "php"
)

var kinds = map[string]string{"dotnet": DotNet, "pwa-node": Node, "node2": Node, "node-terminal": Node, "debugpy": Python}

// Kind gives the kind of the configuration, or its type if that belongs to no known kind.
func (c Config) Kind() string {
	name := strings.ToLower(c.Text("type"))
	if kind, ok := kinds[name]; ok {
		return kind
	}
	return name
}

// Attaches reports whether the configuration attaches to a process that was started elsewhere.
func (c Config) Attaches() bool { return c.Text("request") == "attach" }

// Remote reports whether its program runs at the other end of a pipeTransport, such as in a container. Its paths, ports
// and process ids are then not this machine's.
func (c Config) Remote() bool { return c["pipeTransport"] != nil }

// Text gives a string, number or boolean as text, and "" for anything else.
func (c Config) Text(key string) string { return text(c[key]) }

func text(value any) string {
	switch value.(type) {
	case string, json.Number, bool, int, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// Number gives a whole number, even one in quotes, and 0 for anything else.
func (c Config) Number(key string) int {
	number, _ := strconv.Atoi(strings.TrimSpace(c.Text(key)))
	return number
}

// Object gives the JSON object under a key, or nil.
func (c Config) Object(key string) Config { return AsConfig(c[key]) }

// AsConfig gives a JSON object as a Config, and nil for any other value.
func AsConfig(value any) Config {
	if config, ok := value.(Config); ok {
		return config
	}
	object, _ := value.(map[string]any)
	return object
}

// Items is an array's elements, or a lone value as the only one.
func (c Config) Items(key string) (items []any) {
	switch value := c[key].(type) {
	case nil:
	case []any:
		return value
	case []string:
		for _, item := range value {
			items = append(items, item)
		}
	default:
		items = []any{value}
	}
	return items
}

// List is an array of arguments, or a string split into them.
func (c Config) List(key string) []string {
	if line, ok := c[key].(string); ok {
		return Split(line)
	}
	list := []string{}
	for _, item := range c.Items(key) {
		list = append(list, text(item))
	}
	return list
}

// Env gives the environment variables that the configuration sets.
func (c Config) Env() map[string]string {
	env := map[string]string{}
	for name, value := range c.Object("env") {
		if value != nil {
			env[name] = text(value)
		}
	}
	return env
}

// SetEnv sets a variable. It copies the variables first, since another Config may share them.
func (c Config) SetEnv(name, value string) {
	env := map[string]any{}
	maps.Copy(env, c.Object("env"))
	env[name], c["env"] = value, env
}

// DefaultEnv sets a variable, unless the configuration sets or removes it.
func (c Config) DefaultEnv(name, value string) {
	if _, named := c.Object("env")[name]; !named {
		c.SetEnv(name, value)
	}
}

// Environ is this process's environment with the configuration's changes, where null removes a variable.
func (c Config) Environ() []string {
	changes, env := c.Object("env"), c.Env()
	all := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, changed := changes[name]
		return changed
	})
	for _, name := range slices.Sorted(maps.Keys(env)) {
		all = append(all, name+"="+env[name])
	}
	return all
}

// ForThisOS gives a copy with the keys under "linux", "osx" or "windows" in place of the general ones.
func (c Config) ForThisOS() Config {
	merged := Config{}
	maps.Copy(merged, c)
	maps.Copy(merged, c.Object(strings.Replace(runtime.GOOS, "darwin", "osx", 1)))
	for _, key := range []string{"linux", "osx", "windows"} {
		delete(merged, key)
	}
	return merged
}

func plain(value keyed.Value) any {
	switch value.Kind {
	case keyed.Object:
		object := map[string]any{}
		for _, item := range value.Items {
			object[item.Key] = plain(item)
		}
		return object
	case keyed.Array:
		list := make([]any, len(value.Items))
		for i, item := range value.Items {
			list[i] = plain(item)
		}
		return list
	case keyed.String:
		return value.Text
	case keyed.Number:
		return json.Number(value.Text)
	case keyed.Boolean:
		return value.Text == "true"
	}
	return nil
}
