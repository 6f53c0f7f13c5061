package trash

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// fileOperation is SHFILEOPSTRUCTW, as 64-bit Windows lays it out.
type fileOperation struct {
	window   windows.HWND
	function uint32
	from, to *uint16
	flags    uint16
	aborted  int32
	mappings uintptr
	title    *uint16
}

const (
	functionDelete = 3
	// With warnIfPermanent, Windows asks before it destroys what the Recycle Bin cannot take.
	silent, noConfirmation, allowUndo, noErrorDialog, warnIfPermanent = 0x4, 0x10, 0x40, 0x400, 0x4000
)

var shFileOperation = windows.NewLazySystemDLL("shell32.dll").NewProc("SHFileOperationW")

func move(path string) error {
	from, err := windows.UTF16FromString(path)
	if err != nil {
		return err
	}
	from = append(from, 0) // it is a list, which ends in an empty name
	operation := fileOperation{
		function: functionDelete, from: &from[0], flags: silent | noConfirmation | allowUndo | noErrorDialog | warnIfPermanent,
	}
	code, _, _ := shFileOperation.Call(uintptr(unsafe.Pointer(&operation)))
	switch {
	case operation.aborted != 0:
		return errors.New("it was cancelled")
	case code != 0:
		return fmt.Errorf("the shell answered with code %#x", code)
	}
	return nil
}
