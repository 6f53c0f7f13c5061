package settings

import "os"

// Variable is an environment variable that outranks a setting. Most of the variables are those of netcoredbg-mcp,
// so that a client's set-up for that server works with Flightdeck. The Catalog lists them all.
type Variable struct {
	// Name is empty for a setting that has no variable, and Value is empty if the variable is not set.
	Name, Value string
}

// Override gives the variable of the setting with a dotted name, such as "debug.max_snapshots".
func Override(setting string) Variable {
	for _, table := range Catalog {
		for _, key := range table.Keys {
			if key.Variable != "" && table.Path()+"."+key.Name == setting {
				return Variable{key.Variable, os.Getenv(key.Variable)}
			}
		}
	}
	return Variable{}
}
