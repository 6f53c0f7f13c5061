package settings

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"flightdeck/internal/store"
	"flightdeck/internal/store/keyed"
)

const roslynTable = "agent.roslyn_mcp"

// Stray returns a Problem if one of our tables has a key that nothing reads, and nil otherwise. Other tools share the
// file, so such a key does not make the settings invalid. But it is usually a typing mistake, so the person should be
// told.
func (ls Layers) Stray() *store.Problem {
	for _, layer := range ls {
		root := layer.tree()
		for _, table := range Catalog {
			// The debugger checks its own table, and refuses the whole table if it has a stray key.
			if table.Free || table.Path() == "debug" {
				continue
			}
			found, _ := find(root, table.Path())
			instances := []keyed.Value{found}
			if found.Kind == keyed.Array {
				instances = found.Items
			}
			for _, instance := range instances {
				if stray := table.stray(instance); stray != nil {
					stray.File = layer.File
					return stray
				}
			}
		}
	}
	return nil
}

func (t Table) stray(written keyed.Value) *store.Problem {
	known := t.names()
	for _, member := range written.Items {
		othersTable := !strings.HasPrefix(t.Path(), roslynTable) && (member.Kind == keyed.Object || holdsTables(member))
		if othersTable || member.Key == "" || slices.Contains(known, strings.ToLower(member.Key)) {
			continue
		}
		message := member.Key + " is not a key of this table, and is ignored"
		if near := fuzzy.Find(strings.ToLower(member.Key), known); len(near) > 0 {
			message += "; did you mean " + near[0].Str + "?"
		}
		return &store.Problem{Line: member.Line, Message: message}
	}
	return nil
}

func holdsTables(v keyed.Value) bool { return len(v.Items) > 0 && v.Items[0].Kind == keyed.Object }

// names lists the table's keys, and the tables inside it.
func (t Table) names() (names []string) {
	for _, other := range Catalog {
		if inner, inside := strings.CutPrefix(other.Path(), t.Path()+"."); inside {
			names = append(names, inner)
		}
		if other.Header == t.Header || t.Header == profiles && other.Path() == roslynTable {
			for _, key := range other.Keys {
				names = append(names, key.Name)
			}
		}
	}
	return names
}
