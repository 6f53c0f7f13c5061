package store

// MakePrivate has nothing to do: the temporary folder is in the user's profile,
// whose access list the folder inherits.
func MakePrivate(string) error { return nil }
