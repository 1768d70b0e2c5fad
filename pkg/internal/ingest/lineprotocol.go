package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/influxdata/line-protocol/v2/lineprotocol"

	"zerorow/pkg/internal/ingest/column"
)

// maxEntry bounds a line, whose fields take many times its size.
const maxEntry = 1 << 20

// point is one entry of line protocol.
type point struct {
	measurement string
	tags        map[string]string
	fields      []field
	texts       int    // fields that hold no number
	time        string // empty for now
}

type field struct {
	key   string
	value float64
}

// readLines keeps the good lines of line protocol, and counts the others.
func (in *intake) readLines(text []byte) error {
	in.report.Read.Precision = in.Precision
	for line := 1; len(text) > 0; {
		p, size, err := nextPoint(text)
		if err != nil {
			in.skipLine("syntax", 1, line, err)
		} else if err := in.takePoint(p, line); err != nil {
			return err
		}
		line, text = line+bytes.Count(text[:size], []byte("\n")), text[size:]
	}
	if in.count == 0 && in.report.Skipped["syntax"] > 0 {
		in.report.FirstSkipped += "; if the body is not line protocol, send it as text/csv or application/json"
	}
	return nil
}

func (in *intake) skipLine(reason string, count, line int, cause error) {
	if in.report.FirstSkipped == "" {
		if syntax, ok := errors.AsType[*lineprotocol.DecodeError](cause); ok {
			cause = fmt.Errorf("line %d, column %d: %w", line, syntax.Column, syntax.Err)
		} else {
			cause = fmt.Errorf("line %d: %w", line, cause)
		}
	}
	in.report.Skip(reason, count, cause)
}

// nextPoint decodes the first entry of text. The decoder gets one entry at a
// time, or a quote that is never closed would swallow the good lines below it.
func nextPoint(text []byte) (p point, size int, err error) {
	size = len(text)
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		size = end + 1
	}
	if p, err = decodePoint(text[:size]); err == nil || !hasLoneQuote(text[:size]) {
		return p, size, err
	}
	// A text field may hold line breaks.
	longer := size
	for line := range bytes.Lines(text[size:]) {
		if longer += len(line); hasLoneQuote(line) {
			if p, err := decodePoint(text[:longer]); err == nil {
				return p, longer, nil
			}
			break
		}
	}
	return p, size, err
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

func (in *intake) takePoint(p point, line int) (err error) {
	t := in.now
	if p.time != "" {
		if t, err = column.Epoch(p.time, in.Precision); err != nil {
			in.skipLine("time", 1, line, err)
			return nil
		}
	}
	if err := in.checkFuture(t); err != nil {
		in.skipLine("future", 1, line, err)
		return nil
	}
	if p.texts > 0 {
		in.report.Skip("text", p.texts, nil)
	}
	return in.addPoint(p, t, line)
}

// decodePoint reads one entry. A comment or a blank line gives a point without fields.
func decodePoint(entry []byte) (p point, err error) {
	if len(entry) > maxEntry {
		return p, fmt.Errorf("it is over %d MiB", maxEntry>>20)
	}
	decoder := lineprotocol.NewDecoderWithBytes(entry)
	if !decoder.Next() {
		return p, nil
	}
	measurement, err := decoder.Measurement()
	if err != nil {
		return p, err
	}
	p.measurement = string(measurement)
	if p.tags, err = decodeTags(decoder); err != nil {
		return p, err
	}
	for {
		key, value, err := decoder.NextField()
		if err != nil {
			return p, err
		}
		if key == nil {
			break
		}
		if number, ok := numberOf(value); ok {
			p.fields = append(p.fields, field{string(key), number})
		} else {
			p.texts++
		}
	}
	stamp, err := decoder.TimeBytes()
	if p.time = string(stamp); err == nil && decoder.Next() {
		err = errors.New("a quote is out of place")
	}
	return p, err
}

func decodeTags(decoder *lineprotocol.Decoder) (map[string]string, error) {
	tags := map[string]string{}
	for {
		key, value, err := decoder.NextTag()
		if err != nil || key == nil {
			return tags, err
		}
		if _, twice := tags[string(key)]; twice {
			return nil, fmt.Errorf("a line has the tag %.40q twice", key)
		}
		if bytes.ContainsRune(value, utf8.RuneError) {
			return nil, errors.New("a tag has bytes that are not text in the body's character set; name the right one with charset")
		}
		tags[string(key)] = string(value)
	}
}

func numberOf(value lineprotocol.Value) (number float64, ok bool) {
	switch value.Kind() {
	case lineprotocol.Float:
		return value.FloatV(), true
	case lineprotocol.Int:
		return float64(value.IntV()), true
	case lineprotocol.Uint:
		return float64(value.UintV()), true
	case lineprotocol.Bool:
		if value.BoolV() {
			return 1, true
		}
		return 0, true
	default:
		return 0, false
	}
}

// tagEscaper keeps the tag a="1,b=2" from sharing a name with the tags a=1 and b=2.
var tagEscaper = strings.NewReplacer(",", `\,`, "=", `\=`)

func (in *intake) addPoint(p point, t int64, line int) error {
	var tags strings.Builder
	for _, key := range slices.Sorted(maps.Keys(p.tags)) {
		tags.WriteString("," + tagEscaper.Replace(key) + "=" + tagEscaper.Replace(p.tags[key]))
	}
	// A long start, repeated for each of many fields, would cost the square of the line's length.
	if len(p.measurement)+tags.Len() > maxName {
		in.skipLine("datapoint", len(p.fields), line, fmt.Errorf("with its tags, the name is over %d bytes", maxName))
		return nil
	}
	for _, f := range p.fields {
		s, err := in.series(p.measurement + "." + f.key + tags.String())
		if err != nil {
			return err
		}
		s.Tags = p.tags
		if err := in.add(s, t, f.value); err != nil {
			return err
		}
	}
	return nil
}
