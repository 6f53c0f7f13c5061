package link

import "os"

func shortTempDir() string { return os.TempDir() }

// makePrivate has nothing to do: the temporary folder is in the user's profile,
// whose access list the folder inherits.
func makePrivate(string) error { return nil }
