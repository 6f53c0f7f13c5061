package manager

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/sahilm/fuzzy"

	"flightdeck/internal/settings"
	"flightdeck/internal/store"
)

// keyLines gives the line of each key of a TOML text, by its dotted path, in
// which an array's tables are numbered from 0. Decoding does not keep lines.
type keyLines map[string]int

func findKeyLines(text []byte) keyLines {
	lines, tables := keyLines{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	table := ""
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			table = lines.addKey(text, "", node)
		case unstable.ArrayTable:
			array := lines.addKey(text, "", node)
			table = array + "." + strconv.Itoa(tables[array])
			lines[table] = lines[array]
			tables[array]++
		case unstable.KeyValue:
			lines.addValue(text, lines.addKey(text, table, node), node.Value())
		default:
		}
	}
	return lines
}

func (l keyLines) addKey(text []byte, path string, node *unstable.Node) string {
	line := 0
	for parts := node.Key(); parts.Next(); {
		path = strings.TrimPrefix(path+"."+string(parts.Node().Data), ".")
		line = store.LineAt(text, int(parts.Node().Raw.Offset))
	}
	l[path] = line
	return path
}

func (l keyLines) addValue(text []byte, path string, value *unstable.Node) {
	for i, children := 0, value.Children(); children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			l.addValue(text, l.addKey(text, path, child), child.Value())
		} else {
			l.addValue(text, path+"."+strconv.Itoa(i), child)
		}
	}
}

// of gives the line of a key, or else of the nearest table around it.
func (l keyLines) of(path string) int {
	for l[path] == 0 && strings.Contains(path, ".") {
		path = path[:strings.LastIndex(path, ".")]
	}
	return l[path]
}

// UnknownKey returns a Problem for the first key in the Manager's tables that
// it does not read, or nil. Other tools share the file, so such a key does not
// make the settings invalid; but it is most often a slip that the user should hear of.
func UnknownKey(layers settings.Layers) *store.Problem {
	for _, layer := range layers {
		lines := findKeyLines(layer.Text)
		paths := slices.Sorted(maps.Keys(lines))
		slices.SortStableFunc(paths, func(a, b string) int { return lines[a] - lines[b] })
		for _, path := range paths {
			if !strings.HasPrefix(path, section+".") {
				continue
			}
			if key, known := strayPart(reflect.TypeFor[file](), strings.Split(path, ".")); key != "" {
				message := key + " is not a key of this table, and is ignored"
				if near := fuzzy.Find(key, known); len(near) > 0 {
					message += "; did you mean " + near[0].Str + "?"
				}
				return &store.Problem{File: layer.File, Line: lines[path], Message: message}
			}
		}
	}
	return nil
}

// strayPart finds the part of a path that table has no field for, and the keys allowed in its place.
func strayPart(table reflect.Type, path []string) (stray string, known []string) {
	switch {
	case len(path) > 0 && table.Kind() == reflect.Slice:
		return strayPart(table.Elem(), path[1:])
	case len(path) == 0 || table.Kind() != reflect.Struct:
		return "", nil
	}
	for _, field := range reflect.VisibleFields(table) {
		if key := field.Tag.Get("toml"); key != "" && strings.EqualFold(key, path[0]) {
			return strayPart(field.Type, path[1:])
		} else if key != "" {
			known = append(known, key)
		}
	}
	return path[0], known
}
