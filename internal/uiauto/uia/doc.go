// Package uia reads and operates accessibility trees on Windows, through the
// COM interfaces of UI Automation and without cgo.
//
// One thread keeps COM's multithreaded apartment alive, so that any goroutine may make COM calls. A call into a paused
// program does not return. So each call runs on a goroutine of its own, which ends when the program answers or exits.
package uia
