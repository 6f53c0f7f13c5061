package winetest

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"flightdeck/internal/testkit/rig"
)

// supplyRandomLibrary gives Wine 8 a function without which Go's runtime cannot start. The library has no code of its
// own, and only forwards to the same function under its older name.
func supplyRandomLibrary(t testing.TB) {
	const name, function, forward = "bcryptprimitives.dll", "ProcessPrng", "advapi32.SystemFunction036"
	path := filepath.Join(DriveC(), "windows", "system32", name)
	if _, err := os.Stat(path); err == nil {
		return
	}
	// The file has one page of headers and one page of exports. The exports are a directory, three tables of one entry
	// each, and the names.
	const page, tables, names = 0x1000, 0x1000 + 40, 0x1000 + 52
	header := pe.OptionalHeader64{
		Magic: 0x20b, ImageBase: 0x10000000, SectionAlignment: page, FileAlignment: page, MajorSubsystemVersion: 6,
		SizeOfImage: 2 * page, SizeOfHeaders: page, Subsystem: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, NumberOfRvaAndSizes: 16,
	}
	header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT] = pe.DataDirectory{VirtualAddress: page, Size: page}
	var file bytes.Buffer
	writePage := func(parts ...any) {
		for _, part := range parts {
			rig.Must(t, binary.Write(&file, binary.LittleEndian, part))
		}
		file.Write(make([]byte, page-file.Len()%page))
	}
	writePage([60]byte{'M', 'Z'}, uint32(64), []byte("PE\x00\x00"),
		pe.FileHeader{
			Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1, SizeOfOptionalHeader: uint16(binary.Size(header)),
			Characteristics: pe.IMAGE_FILE_EXECUTABLE_IMAGE | pe.IMAGE_FILE_DLL,
		}, header,
		pe.SectionHeader32{
			VirtualSize: page, VirtualAddress: page, SizeOfRawData: page, PointerToRawData: page,
			Characteristics: pe.IMAGE_SCN_CNT_INITIALIZED_DATA | pe.IMAGE_SCN_MEM_READ,
		})
	functionAt := uint32(names + len(name) + 1)
	writePage([]uint32{0, 0, 0, names, 1, 1, 1, tables, tables + 4, tables + 8},
		[]uint32{functionAt + uint32(len(function)) + 1, functionAt, 0},
		[]byte(name+"\x00"+function+"\x00"+forward))
	rig.Write(t, path, file.String())
}
