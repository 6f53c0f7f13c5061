// Package recording reads what the flight recorder has kept of one run of a .NET program, and answers questions about it.
//
// The probes in the program (internal/tracing/tracer/dotnet/Hook/Recording) write records into a ring of chunks. A Tape
// is a copy of those chunks, from the ring or from a saved file. Index puts the records of all threads into one order,
// and gives a Recording, which never changes and may be used from any goroutine.
//
// There are two kinds of evidence for a value. A write is exact. A look only says what was there at that time, and is all
// there is for memory that library code can change. Where two looks differ, the value between them is unknown.
package recording
