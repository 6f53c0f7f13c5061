// Package win32 is a uiauto.Screen on Windows. It calls the system's libraries without cgo.
package win32
