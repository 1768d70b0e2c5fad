package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/influxdata/line-protocol/v2/lineprotocol"
)

// maxEntry bounds a line, whose fields take many times its size.
const maxEntry = 1 << 20

// point is one entry of line protocol. Its memory is used again for the next.
type point struct {
	measurement []byte
	tags        []tag // sorted
	fields      []field
	time        []byte // empty for now
	copies      []byte // of what the decoder returns, which lasts only until its next call
}

type field struct {
	key   []byte
	value float64
	kind  lineprotocol.ValueKind
	text  string // of a string or a boolean
}

// decodeFirst decodes the first entry of text, and returns its size. The decoder gets
// one entry at a time, or a quote that is never closed would swallow the good lines below it.
func (p *point) decodeFirst(text []byte) (size int, err error) {
	size = len(text)
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		size = end + 1
	}
	if err = p.decode(text[:size]); err == nil || !hasLoneQuote(text[:size]) {
		return size, err
	}
	// A text field may hold line breaks.
	longer := size
	for line := range bytes.Lines(text[size:]) {
		if longer += len(line); hasLoneQuote(line) {
			if p.decode(text[:longer]) == nil {
				return longer, nil
			}
			break
		}
	}
	return size, err
}

func hasLoneQuote(line []byte) (lone bool) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '"':
			lone = !lone
		}
	}
	return lone
}

// decode reads one entry. A comment or a blank line leaves the point without fields.
func (p *point) decode(entry []byte) error {
	*p = point{tags: p.tags[:0], fields: p.fields[:0], copies: p.copies[:0]}
	if len(entry) > maxEntry {
		return fmt.Errorf("it is over %d MiB", maxEntry>>20)
	}
	decoder := lineprotocol.NewDecoderWithBytes(entry)
	if !decoder.Next() {
		return nil
	}
	measurement, err := decoder.Measurement()
	if err != nil {
		return err
	}
	p.measurement = p.keep(measurement)
	if err := p.decodeTags(decoder); err != nil {
		return err
	}
	if err := p.decodeFields(decoder); err != nil {
		return err
	}
	// Names that differ only in such bytes would fill one datapoint.
	if bytes.Contains(p.copies, replacementCharacter) {
		return errors.New("a name or a tag has bytes that are not text in the body's character set; name the right one with charset")
	}
	stamp, err := decoder.TimeBytes()
	if p.time = p.keep(stamp); err == nil && decoder.Next() {
		return errors.New("a quote is out of place")
	}
	return err
}

func (p *point) keep(text []byte) []byte {
	p.copies = append(p.copies, text...)
	return p.copies[len(p.copies)-len(text):]
}

func (p *point) decodeTags(decoder *lineprotocol.Decoder) error {
	for {
		key, value, err := decoder.NextTag()
		if err != nil {
			return err
		}
		if key == nil {
			return sortTags(p.tags)
		}
		p.tags = append(p.tags, tag{p.keep(key), p.keep(value)})
	}
}

func (p *point) decodeFields(decoder *lineprotocol.Decoder) error {
	for {
		key, value, err := decoder.NextField()
		if err != nil || key == nil {
			return err
		}
		p.fields = append(p.fields, fieldOf(p.keep(key), value))
	}
}

func fieldOf(key []byte, value lineprotocol.Value) field {
	f := field{key: key, kind: value.Kind()}
	switch f.kind {
	case lineprotocol.Float:
		f.value = value.FloatV()
	case lineprotocol.Int:
		f.value = float64(value.IntV())
	case lineprotocol.Uint:
		f.value = float64(value.UintV())
	case lineprotocol.Bool:
		f.text = strconv.FormatBool(value.BoolV())
	default:
		f.text = value.StringV()
	}
	return f
}
