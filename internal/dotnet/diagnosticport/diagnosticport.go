// Package diagnosticport speaks to the diagnostic endpoint that every .NET runtime opens for its own user.
package diagnosticport

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
)

const (
	magic = "DOTNET_IPC_V1\x00"
	// The header has the magic, the message's size, the command's set and number, and two reserved bytes.
	headerSize = len(magic) + 6

	processCommands, applyStartupHook = 0x04, 0x07
)

// ErrNoEndpoint says that a process has no diagnostic endpoint.
var ErrNoEndpoint = errors.New("the program has no diagnostic endpoint, which DOTNET_EnableDiagnostics=0 switches off")

// CallStartupHook has a runtime load an assembly and call its StartupHook.Initialize. temporary is the temporary folder of
// that process. The call waits while a debugger holds the process.
func CallStartupHook(ctx context.Context, temporary string, pid int, assembly string) error {
	stream, err := dial(ctx, temporary, pid)
	if err != nil {
		return cmp.Or(ctx.Err(), ErrNoEndpoint)
	}
	defer func() { _ = stream.Close() }()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()

	order, path := binary.LittleEndian, utf16.Encode([]rune(assembly+"\x00"))
	request := order.AppendUint16([]byte(magic), uint16(headerSize+4+2*len(path)))
	request = order.AppendUint32(append(request, processCommands, applyStartupHook, 0, 0), uint32(len(path)))
	for _, unit := range path {
		request = order.AppendUint16(request, unit)
	}
	answer := make([]byte, headerSize+4)
	_, err = stream.Write(request)
	if err == nil {
		_, err = io.ReadFull(stream, answer)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the program's runtime has not answered: %w", err))
	}
	if result := order.Uint32(answer[headerSize:]); result != 0 {
		return fmt.Errorf("the program's runtime refuses a startup hook, as it does when they are switched off (0x%08X)", result)
	}
	return nil
}
