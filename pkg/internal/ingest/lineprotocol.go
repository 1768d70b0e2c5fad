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
	decoder := lineprotocol.NewDecoderWithBytes(text)
	for decoder.Next() {
		p, err := decodePoint(decoder)
		if err != nil {
			in.report.Skip("syntax", 1, err)
			continue
		}
		t := in.now
		if p.time != "" {
			if t, err = column.Epoch(p.time, in.Precision); err != nil {
				in.report.Skip("time", 1, fmt.Errorf("%.60s: %w", p.measurement, err))
				continue
			}
		}
		if err := in.checkFuture(t); err != nil {
			in.report.Skip("future", 1, fmt.Errorf("%.60s: %w", p.measurement, err))
			continue
		}
		if p.texts > 0 {
			in.report.Skip("text", p.texts, nil)
		}
		if err := in.addPoint(p, t); err != nil {
			return err
		}
	}
	return nil
}

func decodePoint(decoder *lineprotocol.Decoder) (p point, err error) {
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
	p.time = string(stamp)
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

func (in *intake) addPoint(p point, t int64) error {
	var tags strings.Builder
	for _, key := range slices.Sorted(maps.Keys(p.tags)) {
		tags.WriteString("," + tagEscaper.Replace(key) + "=" + tagEscaper.Replace(p.tags[key]))
	}
	// A long start, repeated for each of many fields, would cost the square of the line's length.
	if len(p.measurement)+tags.Len() > maxName {
		in.report.Skip("datapoint", len(p.fields), fmt.Errorf("%.60s: with its tags, the name is over %d bytes", p.measurement, maxName))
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
