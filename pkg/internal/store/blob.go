package store

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/klauspost/compress/zstd"

	"zerorow/pkg/internal/series"
)

// A blob is a format byte and one zstd frame, whose checksum covers the rest:
// the marks' digest, the span and the body. All in one cell, since the cells of
// two racing packers could otherwise mix.
const (
	blobFormat      = 1
	maxUnpackedBlob = 1 << 20
)

// Neither fails with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(packsSideBySide), zstd.WithWindowSize(maxUnpackedBlob/4), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxUnpackedBlob))
)

// blobHeader says what a pack or a day's summaries stand for.
type blobHeader struct {
	marks digest       // of the day, as read before its rows
	span  series.Range // every reading in it is accounted for
}

func (h blobHeader) start() encoder {
	var e encoder
	e.word(uint64(h.marks))
	e.word(uint64(h.span.From))
	e.word(uint64(h.span.To))
	return e
}

// encoder builds a blob.
type encoder []byte

func (e *encoder) word(w uint64)   { *e = binary.LittleEndian.AppendUint64(*e, w) }
func (e *encoder) float(f float64) { e.word(math.Float64bits(f)) }
func (e *encoder) int(n int64)     { *e = binary.AppendVarint(*e, n) }
func (e *encoder) millis(t int64)  { e.int(t / int64(time.Millisecond)) }
func (e *encoder) seal() []byte    { return compressor.EncodeAll(*e, []byte{blobFormat}) }

// decoder reads blobs, one after another in the same memory. Past a blob's end
// it gives zeros, and complete reports false.
type decoder struct {
	buffer, rest []byte
	failed       bool
}

// open starts on a blob, and reports whether it is whole and of a known format.
func (d *decoder) open(blob []byte) (blobHeader, bool) {
	if len(blob) == 0 || blob[0] != blobFormat {
		return blobHeader{}, false
	}
	var err error
	d.buffer, err = decompressor.DecodeAll(blob[1:], d.buffer[:0])
	d.rest, d.failed = d.buffer, err != nil
	header := blobHeader{digest(d.word()), series.Range{From: int64(d.word()), To: int64(d.word())}}
	return header, !d.failed
}

func (d *decoder) complete() bool { return !d.failed && len(d.rest) == 0 }

func (d *decoder) word() uint64 {
	if len(d.rest) < 8 {
		d.failed = true
		return 0
	}
	w := binary.LittleEndian.Uint64(d.rest)
	d.rest = d.rest[8:]
	return w
}

func (d *decoder) float() float64 { return math.Float64frombits(d.word()) }

func (d *decoder) int() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) millis() int64 { return d.int() * int64(time.Millisecond) }

// count reads a number of items that is at most limit.
func (d *decoder) count(limit int) int {
	n := d.int()
	if n < 0 || n > int64(limit) {
		d.failed = true
		return 0
	}
	return int(n)
}
