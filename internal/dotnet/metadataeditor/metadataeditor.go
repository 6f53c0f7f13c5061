// Package metadataeditor carries the C# source that edits ECMA-335 metadata. The weaver and the debug adapter both compile it.
package metadataeditor

import "embed"

// Source holds the C# files.
//
//go:embed *.cs
var Source embed.FS
