package link

import (
	"bufio"
	"errors"
	"io"
)

const (
	// maxMessage bounds what an agent may send in one message.
	maxMessage = 15 << 20
	// maxBatch bounds the answers that one line makes us keep.
	maxBatch = 100
	// maxAnswer bounds what our own host sends, which may be whole files.
	maxAnswer = 1 << 30
)

var errTooLong = errors.New("the message is too long")

// readLine reads a line of at most limit bytes. A longer one is skipped without
// being kept, and gives errTooLong.
func readLine(reader *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for size := 0; ; {
		piece, err := reader.ReadSlice('\n')
		size += len(piece)
		if size <= limit {
			line = append(line, piece...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > limit:
			return nil, errTooLong
		case errors.Is(err, io.EOF) && size > 0:
			return append(line, '\n'), nil
		default:
			return line, err
		}
	}
}
