// Package pack turns readings, and their hourly summaries, into small blobs and back. It does no I/O.
//
// A blob is a format byte and then, under a checksum, a Header and the body.
// Readings are one zstd frame. Summaries are plain, with a CRC-32: they would
// shrink by a third, and take as long to unpack as all else in their query.
package pack

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"time"

	"github.com/klauspost/compress/zstd"

	"zerorow/pkg/internal/series"
)

const maxUnpackedBlob = 1 << 20

// Neither fails with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(maxUnpackedBlob/4), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxUnpackedBlob))
)

// Header says what a blob stands for.
type Header struct {
	Version uint64       // of the rows that it was made from, in its keeper's own terms
	Span    series.Range // every reading in it is accounted for
}

func (h Header) start() encoder {
	var e encoder
	e.word(h.Version)
	e.word(uint64(h.Span.From))
	e.word(uint64(h.Span.To))
	return e
}

// encoder builds a blob.
type encoder []byte

func (e *encoder) word(w uint64)   { *e = binary.LittleEndian.AppendUint64(*e, w) }
func (e *encoder) float(f float64) { e.word(math.Float64bits(f)) }
func (e *encoder) int(n int64)     { *e = binary.AppendVarint(*e, n) }
func (e *encoder) millis(t int64)  { e.int(t / int64(time.Millisecond)) }

func (e *encoder) sealCompressed(format byte) []byte { return compressor.EncodeAll(*e, []byte{format}) }

func (e *encoder) sealPlain(format byte) []byte {
	blob := append([]byte{format}, *e...)
	return binary.LittleEndian.AppendUint32(blob, crc32.ChecksumIEEE(blob))
}

// Decoder reads blobs one after another into the same memory, so what it
// returns is valid until its next call. Its zero value is ready for use.
type Decoder struct {
	buffer, content []byte
	read            int
	failed          bool // reading past the end sets it, and gives zeros

	steps    []int64
	readings series.Batch     // of the last pack
	hours    []series.Summary // of the last summaries
}

func (d *Decoder) openCompressed(format byte, blob []byte) Header {
	if len(blob) == 0 || blob[0] != format {
		return d.open(nil)
	}
	var err error
	if d.buffer, err = decompressor.DecodeAll(blob[1:], d.buffer[:0]); err != nil {
		return d.open(nil)
	}
	return d.open(d.buffer)
}

func (d *Decoder) openPlain(format byte, blob []byte) Header {
	end := len(blob) - crc32.Size
	if end < 1 || blob[0] != format || crc32.ChecksumIEEE(blob[:end]) != binary.LittleEndian.Uint32(blob[end:]) {
		return d.open(nil)
	}
	return d.open(blob[1:end])
}

func (d *Decoder) open(content []byte) Header {
	d.content, d.read, d.failed = content, 0, false
	return Header{d.word(), series.Range{From: int64(d.word()), To: int64(d.word())}}
}

// complete reports whether the last blob was whole and of a known format.
func (d *Decoder) complete() bool { return !d.failed && d.read == len(d.content) }

func (d *Decoder) word() uint64 {
	if len(d.content)-d.read < 8 {
		d.failed = true
		return 0
	}
	w := binary.LittleEndian.Uint64(d.content[d.read:])
	d.read += 8
	return w
}

func (d *Decoder) float() float64 { return math.Float64frombits(d.word()) }

// int reads a varint. binary.Varint would make a query of summaries a tenth slower.
func (d *Decoder) int() int64 {
	var bits uint64
	for i, b := range d.content[d.read:] {
		if bits |= uint64(b&0x7f) << (7 * i & 63); b < 0x80 {
			d.read += i + 1
			return int64(bits>>1) ^ -int64(bits&1)
		}
	}
	d.failed = true
	return 0
}

// ints fills list. Nearly every number in a pack takes one byte, which is worth a short cut.
func (d *Decoder) ints(list []int64) {
	for len(list) > 0 {
		n, rest := 0, d.content[d.read:]
		for ; n < len(list) && n < len(rest) && rest[n] < 0x80; n++ {
			list[n] = int64(rest[n]>>1) ^ -int64(rest[n]&1)
		}
		if list, d.read = list[n:], d.read+n; len(list) > 0 {
			list[0], list = d.int(), list[1:]
		}
	}
}

func (d *Decoder) millis() int64 { return d.int() * int64(time.Millisecond) }

// count reads a number of items that is at most limit.
func (d *Decoder) count(limit int) int {
	n := d.int()
	if n < 0 || n > int64(limit) {
		d.failed = true
		return 0
	}
	return int(n)
}
