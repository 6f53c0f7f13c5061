package store

// MakePrivate has nothing to do on Windows. The temporary folder lies in the user's profile, and inherits the profile's
// access list.
func MakePrivate(string) error { return nil }
