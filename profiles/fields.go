package profiles

import (
	"fmt"
	"strconv"
	"strings"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

// fields reads the keys of one profile, in JSON or TOML, and keeps the first fault.
type fields struct {
	file    string
	profile keyed.Value
	fault   *store.Problem
}

func fieldsOf(file string, profile keyed.Value) *fields {
	f := &fields{file: file, profile: profile}
	if profile.Kind != keyed.Object {
		f.complain(profile, "must be a set of keys, not %s", profile.Kind)
	}
	return f
}

func (f *fields) complain(at keyed.Value, format string, args ...any) {
	if f.fault == nil {
		message := fmt.Sprintf("profile %q: ", f.profile.Key) + fmt.Sprintf(format, args...)
		f.fault = &store.Problem{File: f.file, Line: at.Line, Message: message}
	}
}

// scalar reads a string. A number or boolean counts as the text it is written as.
func (f *fields) scalar(value keyed.Value, name string) string {
	switch {
	case value.Kind == keyed.Array, value.Kind == keyed.Object:
		f.complain(value, "%s must be a string, not %s", name, value.Kind)
	case strings.ContainsRune(value.Text, 0):
		f.complain(value, "%s holds a NUL character, which no program can be given", name)
	}
	return value.Text
}

func (f *fields) text(key string) string { return f.scalar(f.profile.Get(key), key) }

// word reads a name or a path, and trims spaces around it, which can only be a typing mistake.
func (f *fields) word(key string) string { return strings.TrimSpace(f.text(key)) }

func (f *fields) flag(key string) bool {
	written := strings.ToLower(f.word(key))
	on, err := strconv.ParseBool(written)
	if err != nil && written != "" {
		f.complain(f.profile.Get(key), "%s must be true or false, not %q", key, written)
	}
	return on
}

// list reads an array of strings, and reports whether the value is one.
func (f *fields) list(key string) ([]string, bool) {
	value := f.profile.Get(key)
	if value.Kind != keyed.Array {
		return nil, false
	}
	items := []string{}
	for _, item := range value.Items {
		items = append(items, f.scalar(item, "each item of "+key))
	}
	return items, true
}

func (f *fields) args(key string) []string {
	if args, ok := f.list(key); ok {
		return args
	}
	return SplitArgs(f.text(key))
}

func (f *fields) urls(key string) URLs {
	if urls, ok := f.list(key); ok {
		return URLs(strings.Join(urls, ";"))
	}
	return URLs(f.text(key))
}

func (f *fields) env(key string) map[string]string {
	env, table := map[string]string{}, f.profile.Get(key)
	if !table.Absent() && table.Kind != keyed.Object {
		f.complain(table, "%s must be a set of names and values, not %s", key, table.Kind)
		return env
	}
	for _, variable := range table.Items {
		if !validVariable(variable.Key) {
			f.complain(variable, "%q cannot be the name of an environment variable", variable.Key)
		}
		if variable.Kind == keyed.Object {
			f.complain(variable, "environment variable %s must be a string, not %s; a name with dots goes in quotes",
				variable.Key, variable.Kind)
		}
		env[variable.Key] = f.scalar(variable, "environment variable "+variable.Key)
	}
	return env
}

func validVariable(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") }
