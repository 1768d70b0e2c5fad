package ingest

import (
	"bytes"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"

	"zerorow/pkg/internal/fault"
)

const (
	// MaxBody is the most bytes that a request may carry. Grafana hands a plugin
	// each request whole, as one message.
	MaxBody = 8 << 20
	// MaxUnpacked is the most bytes that a body may have once it is unpacked.
	MaxUnpacked = 64 << 20

	// maxSnappyRatio is a little above what the format allows: 64 bytes from 3.
	maxSnappyRatio = 22
)

// Memory returns what to reserve before a body of this size is unpacked and read.
// It stops growing where the limits on rows and readings take over.
func Memory(size int) int { return min(32*size, 320<<20) }

// Packed is a body as it was sent.
type Packed struct {
	Size   int // once unpacked
	Unpack func() ([]byte, error)
}

// Measure finds a body's size without the memory to unpack it, and refuses one past the limit.
func Measure(body []byte, contentEncoding string, limit int) (p Packed, err error) {
	switch strings.ToLower(strings.TrimSpace(contentEncoding)) {
	case "", "identity":
		p = Packed{len(body), func() ([]byte, error) { return body, nil }}
	case "gzip", "x-gzip":
		p, err = measureGzip(body, limit)
	case "snappy":
		p, err = measureSnappy(body)
	default:
		err = fault.Unsupported.Errorf("Content-Encoding %.40q is not supported; use gzip, snappy or none", contentEncoding)
	}
	if p.Size > limit {
		return Packed{}, fault.TooLarge.Errorf("the body is over %d MiB once unpacked; send it in parts", limit>>20)
	}
	return p, err
}

func measureGzip(body []byte, limit int) (Packed, error) {
	var size int64
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(reader, int64(limit)+1))
	}
	if err != nil {
		return Packed{}, fault.Invalid.Errorf("the body is not whole gzip, though Content-Encoding says so: %w", err)
	}
	return Packed{int(size), func() ([]byte, error) {
		unpacked := make([]byte, size)
		err := reader.Reset(bytes.NewReader(body))
		if err == nil {
			_, err = io.ReadFull(reader, unpacked)
		}
		return unpacked, err
	}}, nil
}

var errSnappy = fault.Invalid.Errorf("the body is not one whole block of snappy")

// measureSnappy takes the size that the body claims.
func measureSnappy(body []byte) (Packed, error) {
	size, err := snappy.DecodedLen(body)
	if err != nil || size > maxSnappyRatio*len(body) {
		return Packed{Size: size}, errSnappy
	}
	return Packed{size, func() ([]byte, error) {
		unpacked, err := snappy.Decode(nil, body)
		if err != nil {
			return nil, errSnappy
		}
		return unpacked, nil
	}}, nil
}
