package recording

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// The layout of the ring's file, which Hook/Recording/Ring.cs makes.
const (
	ringFile, typesFile = "ring", "types"
	// MapSuffix ends the name of each assembly's map in the folder of a ring.
	MapSuffix = ".map"

	ringVersion                           = 1
	ringHeaderSize, chunkSize, chunkStart = 4096, 32 << 10, 32
)

// The bounds of a ring's size. Each thread needs a chunk, and events are counted in 31 bits.
const (
	MinMegabytes = 4
	MaxMegabytes = 2048
)

// ErrEmpty says that a program has recorded nothing.
var ErrEmpty = errors.New("none of the workspace's code has run yet, so nothing is recorded")

// Tape is the raw material of a recording.
type Tape struct {
	about about
	maps  [][]byte
	types []byte
	// chunks are in the order in which they were begun.
	chunks []chunk
}

// about describes a tape as a whole.
type about struct {
	// Root is the workspace that the program's source was in.
	Root string `json:"root"`
	// Only the events with stamps above After and below Before are complete.
	After  uint64 `json:"after"`
	Before uint64 `json:"before"`
	// Overflowed means that the ring had too few chunks for the program's threads.
	Overflowed bool `json:"overflowed,omitempty"`
	// Edits are the stamps at which someone changed a value or the next statement with the debugger.
	Edits []uint64 `json:"edits,omitempty"`
	// Cut means that the saved file is damaged, and only its start is here.
	Cut bool `json:"-"`
}

type chunk struct {
	number  uint64
	thread  int
	records words
}

// RingPath gives the file of the ring in a folder.
func RingPath(folder string) string { return filepath.Join(folder, ringFile) }

// MarkEdit notes that the debugger has changed the stopped program that records into a folder, so that earlier values no
// longer count. It moves the program's clock on, and gives the stamp for ReadRing.
func MarkEdit(folder string) (stamp uint64, err error) {
	const clockAt = 64
	ring, err := os.OpenFile(RingPath(folder), os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, ring.Close()) }()
	clock, err := readAt(ring, clockAt, 2*wordSize)
	if err != nil {
		return 0, err
	}
	stamp = clock.long(0) + 2
	_, err = ring.WriteAt(binary.LittleEndian.AppendUint64(nil, stamp), clockAt)
	return stamp, err
}

// Extent gives a number that changes whenever the program that records into a folder adds to its ring.
func Extent(folder string) (extent uint64) {
	ring, err := os.Open(RingPath(folder))
	if err != nil {
		return 0
	}
	defer func() { _ = ring.Close() }()
	header, _ := readAt(ring, 0, ringHeaderSize) // ReadRing reports a ring that cannot be read
	for i := range int64(min(uint64(header.at(1)), header.long(8))) {
		start, _ := readAt(ring, ringHeaderSize+i*chunkSize, chunkStart)
		extent += start.long(0)*chunkSize + uint64(start.at(5))
	}
	return extent
}

func readAt(file *os.File, offset int64, size int) (words, error) {
	data := make(words, size)
	_, err := file.ReadAt(data, offset)
	return data, err
}

// ReadRing copies what a program has recorded into a folder. The program may be running, stopped or gone. Root is the
// workspace of its source, and edits are what MarkEdit has given.
func ReadRing(folder, root string, edits []uint64) (*Tape, error) {
	ring, err := os.Open(RingPath(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrEmpty
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = ring.Close() }()
	header, err := readAt(ring, 0, ringHeaderSize)
	if err != nil || header.at(0) != ringVersion {
		return nil, ErrEmpty
	}
	t := &Tape{about: about{Root: root, Before: header.long(16) + 2, Edits: edits}}
	if err := t.readChunks(ring, min(uint64(header.at(1)), header.long(8))); err != nil {
		return nil, fmt.Errorf("read the recording: %w", err)
	}
	// What was overwritten while the chunks were being copied counts as dropped.
	if header, err = readAt(ring, 0, ringHeaderSize); err != nil {
		return nil, err
	}
	t.about.After, t.about.Overflowed = header.long(4), header.long(6) != 0
	t.about.Before = min(t.about.Before, cmp.Or(header.long(6), math.MaxUint64))
	if t.types, err = os.ReadFile(filepath.Join(folder, typesFile)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == MapSuffix {
			text, failure := os.ReadFile(filepath.Join(folder, entry.Name()))
			t.maps, err = append(t.maps, text), errors.Join(err, failure)
		}
	}
	return t, err
}

func (t *Tape) readChunks(ring *os.File, count uint64) error {
	for i := range int64(count) {
		offset := ringHeaderSize + i*chunkSize
		before, err := readAt(ring, offset, chunkStart)
		if err != nil {
			return err
		}
		records, err := readAt(ring, offset+chunkStart, max(min(int(before.at(5)), chunkSize), chunkStart)-chunkStart)
		if err != nil {
			return err
		}
		after, err := readAt(ring, offset, chunkStart)
		if err != nil {
			return err
		}
		if number := before.long(0); number != 0 && number == after.long(0) {
			t.chunks = append(t.chunks, chunk{number, int(before.at(4)), records})
		}
	}
	slices.SortFunc(t.chunks, func(a, b chunk) int { return cmp.Compare(a.number, b.number) })
	return nil
}
