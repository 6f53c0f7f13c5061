package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"
)

// A saved recording is the signature, the version, and then blocks. Each block is its kind, its length, its content, and
// a CRC-32 of all three. The chunks come last, in the order of their first stamps. So the chunks before any damage hold
// all the events up to the first stamp of the last of them, and each one also says where the next begins.
const (
	signature   = "Flightdeck recording\n"
	fileVersion = 1

	// maxBlock is far above the map of the largest assembly.
	maxBlock = 1 << 30
)

const (
	blockAbout = iota + 1
	blockMap
	blockTypes
	blockChunk // its number, its thread, the first stamp of the next chunk, and its records
	blockEnd
)

const chunkBlockStart = 5

// IsSaved reports whether a file starts as a saved recording does.
func IsSaved(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	opened, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = opened.Close() }()
	start, err := readAt(opened, 0, len(signature))
	return err == nil && string(start) == signature
}

// CheckTarget refuses a place where a recording cannot be saved, or where it would replace something else.
func CheckTarget(file string) error {
	if info, err := os.Stat(filepath.Dir(file)); err != nil || !info.IsDir() {
		return fmt.Errorf("the recording cannot be saved as %s, since there is no folder %s", file, filepath.Dir(file))
	}
	if info, err := os.Stat(file); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) && !IsSaved(file) {
		return fmt.Errorf("%s exists and is no recording, so it is not replaced: choose another name", file)
	}
	return nil
}

// Save writes the tape to a file that only the user can read. An earlier recording there is replaced once the new one is whole.
func (t *Tape) Save(file string) error {
	if err := CheckTarget(file); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*")
	if err != nil {
		return fmt.Errorf("save the recording as %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(t.write(partial), partial.Close()); err != nil {
		return fmt.Errorf("save the recording as %s: %w", file, err)
	}
	return robustio.Rename(partial.Name(), file)
}

func (c chunk) firstStamp() uint64 { return c.records.long(1) }

func (t *Tape) write(to io.Writer) error {
	w, le := bufio.NewWriter(to), binary.LittleEndian
	_, _ = w.Write(le.AppendUint32([]byte(signature), fileVersion)) // Flush reports any error
	block := func(kind uint32, parts ...[]byte) {
		content := slices.Concat(parts...)
		whole := append(le.AppendUint32(le.AppendUint32(nil, kind), uint32(len(content))), content...)
		_, _ = w.Write(le.AppendUint32(whole, crc32.ChecksumIEEE(whole)))
	}
	about, err := json.Marshal(t.about)
	if err != nil {
		return err
	}
	block(blockAbout, about)
	for _, text := range t.maps {
		block(blockMap, text)
	}
	block(blockTypes, t.types)
	chunks := slices.Clone(t.chunks)
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.firstStamp(), b.firstStamp()) })
	for i, c := range chunks {
		next := t.about.Before
		if i+1 < len(chunks) {
			next = chunks[i+1].firstStamp()
		}
		block(blockChunk, le.AppendUint64(le.AppendUint32(le.AppendUint64(nil, c.number), uint32(c.thread)), next), c.records)
	}
	block(blockEnd)
	return w.Flush()
}

// Load reads a saved recording. Of a file that is damaged or cut, it gives the part that is whole.
func Load(file string) (*Tape, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: it is no file", file)
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	t, err := read(bufio.NewReader(opened))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return t, nil
}

func read(r io.Reader) (*Tape, error) {
	start := make(words, len(signature)+wordSize)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:len(signature)]) != signature {
		return nil, errors.New("it is no recording: make one with flightdeck run --record")
	}
	if version := start[len(signature):].at(0); version != fileVersion {
		return nil, fmt.Errorf("it has version %d of the format, and this Flightdeck reads version %d: use the Flightdeck that saved it",
			version, fileVersion)
	}
	t := &Tape{}
	for whole := uint64(0); ; {
		switch kind, content := readBlock(r); {
		case kind == blockAbout && json.Unmarshal(content, &t.about) == nil:
		case kind == blockMap:
			t.maps = append(t.maps, content)
		case kind == blockTypes:
			t.types = content
		case kind == blockChunk && len(content) <= chunkSize && len(t.chunks) < MaxMegabytes<<20/chunkSize:
			t.chunks, whole = append(t.chunks, chunk{content.long(0), int(content.at(2)), content.from(chunkBlockStart)}), content.long(3)
		case len(t.chunks) == 0 && kind != blockEnd:
			return nil, errors.New("it is damaged or cut short before its first event: copy it again")
		default:
			t.about.Cut, t.about.Before = kind != blockEnd, min(t.about.Before, whole)
			slices.SortStableFunc(t.chunks, func(a, b chunk) int { return cmp.Compare(a.number, b.number) })
			return t, nil
		}
	}
}

// readBlock gives the kind 0 if no whole block follows.
func readBlock(r io.Reader) (kind uint32, content words) {
	const headSize = 2 * wordSize
	head := make(words, headSize)
	if _, err := io.ReadFull(r, head); err != nil || head.at(1) > maxBlock {
		return 0, nil
	}
	// The buffer grows with the bytes that arrive, and not with the length that the block claims.
	end := headSize + int(head.at(1))
	whole := bytes.NewBuffer(append(make([]byte, 0, min(end, 2*chunkSize)+wordSize+bytes.MinRead), head...))
	if _, err := io.CopyN(whole, r, int64(head.at(1))+wordSize); err != nil {
		return 0, nil
	}
	if block := words(whole.Bytes()); crc32.ChecksumIEEE(block[:end]) == block[end:].at(0) {
		return head.at(0), block[headSize:end]
	}
	return 0, nil
}
