//go:build unix

package store

// treeWatch is not needed on Unix, where a watch holds nothing open.
type treeWatch struct{}

func watchTree(string, func(string), func()) *treeWatch { return nil }

func (*treeWatch) close() {}
