package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/influxdata/line-protocol/v2/lineprotocol"

	"zerorow/pkg/internal/ingest/column"
)

// readLines keeps the good lines of line protocol, and counts the others.
func (in *intake) readLines(text []byte) error {
	in.report.Read.Precision = in.Precision
	var p point
	for line := 1; len(text) > 0; {
		size, err := p.decodeFirst(text)
		if err != nil {
			in.skipLine("syntax", 1, line, err)
		} else if err := in.takePoint(&p, line); err != nil {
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

func (in *intake) takePoint(p *point, line int) (err error) {
	t := in.now
	if len(p.time) > 0 {
		if t, err = in.lineTime(string(p.time)); err != nil {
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

func (in *intake) addPoint(p *point, t int64, line int) (err error) {
	ending := appendTags(make([]byte, 0, 256), p.tags)
	// A long start, repeated for each of many fields, would cost the square of the line's length.
	if len(p.measurement)+len(ending) > maxName {
		in.skipLine("datapoint", len(p.fields), line, errLongName)
		return nil
	}
	var tags map[string]string // which the line's new datapoints share
	start := append(append(make([]byte, 0, 256), p.measurement...), '.')
	for _, f := range p.fields {
		name := append(append(start, f.key...), ending...)
		if f.kind == lineprotocol.String && len(in.statesOf(string(name))) == 0 {
			in.report.Skip("text", 1, nil)
			continue
		}
		s := in.byName[string(name)]
		if s == nil {
			if tags == nil {
				tags = tagMap(p.tags)
			}
			if s, err = in.series(string(name), tags); err != nil {
				return err
			}
		}
		if f.kind == lineprotocol.String || f.kind == lineprotocol.Bool {
			if f.value, err = s.states.value(f.text, parsePlain); err != nil {
				in.skipLine("state", 1, line, fmt.Errorf("%.80s: %w", s.Name, err))
				continue
			}
		}
		if err := in.add(s, t, f.value); err != nil {
			return err
		}
	}
	return nil
}
