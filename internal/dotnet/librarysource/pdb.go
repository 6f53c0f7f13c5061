package librarysource

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// pdbIDBytes is the size of a portable PDB's id: a GUID and a time stamp.
const pdbIDBytes = 20

// checkPDB makes sure that a file is the portable PDB that the assembly names.
func checkPDB(pdb []byte, need Need) error {
	at, ok := pdbIDOffset(pdb)
	if !ok {
		return errors.New("the server's file is not a portable PDB")
	}
	id := pdb[at : at+pdbIDBytes]
	order := binary.LittleEndian
	guid := fmt.Sprintf("%08x%04x%04x%x", order.Uint32(id), order.Uint16(id[4:]), order.Uint16(id[6:]), id[8:16])
	if guid != need.ID {
		return errors.New("the server's file is from another build")
	}
	// The checksum is that of the file with zeros in the place of its id. Compilers use no other algorithm.
	want, hasChecksum := strings.CutPrefix(need.Checksum, "SHA256:")
	sum := sha256.Sum256(slices.Concat(pdb[:at], make([]byte, pdbIDBytes), pdb[at+pdbIDBytes:]))
	if hasChecksum && hex.EncodeToString(sum[:]) != want {
		return errors.New("the server's file does not have the checksum that the library records")
	}
	return nil
}

// pdbIDOffset finds the stream #Pdb, which starts with the id, in the metadata root of ECMA-335, II.24.2.
func pdbIDOffset(pdb []byte) (offset int, ok bool) {
	const versionLengthAt, versionAt, streamFixedBytes = 12, 16, 8
	if len(pdb) < versionAt || !bytes.HasPrefix(pdb, []byte("BSJB")) {
		return 0, false
	}
	size := int64(len(pdb))
	at := versionAt + int64(binary.LittleEndian.Uint32(pdb[versionLengthAt:])) + 4 // the flags and the number of streams
	if at > size {
		return 0, false
	}
	for range binary.LittleEndian.Uint16(pdb[at-2:]) {
		if at+streamFixedBytes > size {
			break
		}
		start := int64(binary.LittleEndian.Uint32(pdb[at:]))
		name, _, _ := bytes.Cut(pdb[at+streamFixedBytes:], []byte{0})
		if string(name) == "#Pdb" {
			return int(start), start+pdbIDBytes <= size
		}
		at += streamFixedBytes + int64(len(name)/4+1)*4
	}
	return 0, false
}
