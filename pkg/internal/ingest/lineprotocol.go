package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	time        string // empty for now
}

type field struct {
	key   string
	value float64
	kind  lineprotocol.ValueKind
	text  string // of a string or a boolean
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
		in.report.FirstSkipped += "; if the body is not line protocol, post it to readings as text/csv or application/json"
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
		if t, err = in.lineTime(p.time); err != nil {
			in.skipLine("time", 1, line, err)
			return nil
		}
	}
	if err := in.checkFuture(t); err != nil {
		in.skipLine("future", 1, line, err)
		return nil
	}
	return in.addPoint(p, t, line)
}

func (in *intake) lineTime(text string) (int64, error) {
	if in.tick > 1 {
		ticks, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return 0, fmt.Errorf("%.40q is not a time in minutes or hours; check precision", text)
		}
		text = strconv.FormatInt(ticks*in.tick, 10)
	}
	return column.Epoch(text, in.Precision)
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
		p.fields = append(p.fields, fieldOf(string(key), value))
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

func fieldOf(key string, value lineprotocol.Value) field {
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

// tagEscaper keeps the tag a="1,b=2" from sharing a name with the tags a=1 and b=2.
var tagEscaper = strings.NewReplacer(",", `\,`, "=", `\=`)

// spellTags returns the end of the name of a datapoint with these tags.
func spellTags(tags map[string]string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		text.WriteString("," + tagEscaper.Replace(key) + "=" + tagEscaper.Replace(tags[key]))
	}
	return text.String()
}

var errLongName = fmt.Errorf("with its tags, the name is over %d bytes", maxName)

func (in *intake) addPoint(p point, t int64, line int) error {
	tags := spellTags(p.tags)
	// A long start, repeated for each of many fields, would cost the square of the line's length.
	if len(p.measurement)+len(tags) > maxName {
		in.skipLine("datapoint", len(p.fields), line, errLongName)
		return nil
	}
	for _, f := range p.fields {
		name := p.measurement + "." + f.key + tags
		if f.kind == lineprotocol.String && len(in.statesOf(name)) == 0 {
			in.report.Skip("text", 1, nil)
			continue
		}
		s, err := in.series(name, p.tags)
		if err != nil {
			return err
		}
		if f.kind == lineprotocol.String || f.kind == lineprotocol.Bool {
			if f.value, err = s.states.value(f.text, parsePlain); err != nil {
				in.skipLine("state", 1, line, fmt.Errorf("%.80s: %w", name, err))
				continue
			}
		}
		if err := in.add(s, t, f.value); err != nil {
			return err
		}
	}
	return nil
}
