package feature

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
)

// format is a blob's first byte. After it, format 1 has the time (milliseconds in eight
// bytes, or none) and the geometry (WKB), each preceded by its length, then the
// properties, and last a CRC-32 of all before. The id and the label have columns of their own.
const format = 1

// Blob encodes f's time, geometry and properties.
func (f *Feature) Blob() []byte {
	var millis []byte
	if f.Timed {
		millis = binary.BigEndian.AppendUint64(nil, uint64(f.Time/int64(time.Millisecond)))
	}
	blob := appendSized(appendSized([]byte{format}, millis), f.Geometry.AsBinary())
	blob = append(blob, f.Properties...)
	return binary.BigEndian.AppendUint32(blob, crc32.ChecksumIEEE(blob))
}

// FromBlob decodes a blob. The feature's properties share its memory.
func FromBlob(id, visibility string, blob []byte) (Feature, error) {
	if len(blob) > 0 && blob[0] > format {
		return Feature{}, fault.Conflict.Errorf("feature %q is stored in format %d, and this release reads up to %d: upgrade the plugin", id, blob[0], format)
	}
	f := Feature{ID: id, Visibility: visibility}
	if !f.decode(blob) {
		return Feature{}, fault.Conflict.Errorf("feature %q is damaged: post it again, or delete it by its id", id)
	}
	return f, nil
}

func (f *Feature) decode(blob []byte) bool {
	end := len(blob) - crc32.Size
	if end < 1 || crc32.ChecksumIEEE(blob[:end]) != binary.BigEndian.Uint32(blob[end:]) {
		return false
	}
	millis, rest, _ := cutSized(blob[1:end])
	if f.Timed = len(millis) == 8; f.Timed {
		f.Time = int64(binary.BigEndian.Uint64(millis)) * int64(time.Millisecond)
	}
	wkb, rest, _ := cutSized(rest)
	var err error
	f.Geometry, err = geom.UnmarshalWKB(wkb, geom.NoValidate{})
	f.Properties = rest
	return err == nil && f.Properties.valid()
}
