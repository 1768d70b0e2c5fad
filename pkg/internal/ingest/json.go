package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/loose"
)

const jsonExample = `{"datapoint": "a", "time": "2025-01-31T23:30:00Z", "value": 21.5}`

// jsonReading is a reading whose time waits to be read with all the others.
type jsonReading struct {
	series        *gathered
	time          string
	value         float64
	offset, index int32 // in the body
}

// readJSON reads objects, one after another or in lists.
func (in *intake) readJSON(text []byte) error {
	readings, err := in.decodeJSON(text)
	if err != nil {
		return err
	}
	cells := func(yield func(column.Cell) bool) {
		for _, r := range readings {
			if !yield(column.Cell{Text: r.time, Series: r.series.Name}) {
				return
			}
		}
	}
	times, bad, err := in.readTimes(cells, &column.TimeFormat{Zone: in.zone, Mixed: true, Rows: len(readings)})
	if err != nil {
		return errInJSON(text, int(readings[bad].offset), int(readings[bad].index), fmt.Errorf("time: %w", err))
	}
	for i, r := range readings {
		if err := in.add(r.series, times[i], r.value); err != nil {
			return err
		}
	}
	return nil
}

// decodeJSON takes the readings that have no time at once, and returns the others.
func (in *intake) decodeJSON(text []byte) (readings []jsonReading, err error) {
	if text = bytes.TrimRightFunc(text, unicode.IsSpace); len(text) == 0 {
		return nil, fault.Invalid.Errorf("the body is empty; a reading is %s", jsonExample)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	// A misspelled time must not turn into now.
	decoder.DisallowUnknownFields()
	readings = make([]jsonReading, 0, min(bytes.Count(text, []byte(`"time"`)), len(text)/len(`{"time":1,"value":1}`)))
	for inList, index := false, 0; ; {
		more := decoder.More()
		offset := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		switch {
		case !inList && int(decoder.InputOffset()) == len(text):
			return readings, nil
		case inList && !more || !inList && bytes.HasPrefix(text[offset:], []byte("[")):
			_, err = decoder.Token()
			inList = !inList
		default:
			var r jsonReading
			if r, err = in.decodeReading(decoder); err != nil {
				break
			}
			r.offset, r.index = int32(offset), int32(index)
			if index++; r.time == "" {
				err = in.add(r.series, in.now, r.value)
			} else {
				readings = append(readings, r)
			}
		}
		if err != nil {
			return nil, errInJSON(text, offset, index, err)
		}
	}
}

// member is one field of a reading. Left to itself, encoding/json would take the
// last of two, and take null for a field that is left out.
type member []byte

// UnmarshalJSON implements json.Unmarshaler.
func (m *member) UnmarshalJSON(data []byte) error {
	if *m != nil {
		return errors.New("it has a field twice")
	}
	*m = bytes.Clone(data)
	return nil
}

func (m member) text() (string, error) {
	var text loose.String
	if m == nil {
		return "", nil
	}
	err := text.UnmarshalJSON(m)
	return string(text), err
}

func (in *intake) decodeReading(decoder *json.Decoder) (r jsonReading, err error) {
	var object struct{ Datapoint, Time, Value member }
	if err := decoder.Decode(&object); err != nil {
		return r, err
	}
	name, nameErr := object.Datapoint.text()
	when, timeErr := object.Time.text()
	name, r.time = cmp.Or(name, in.datapoint), strings.TrimSpace(when)
	switch {
	case nameErr != nil || timeErr != nil:
		return r, errors.New("its datapoint and its time are each text or a number")
	case strings.TrimSpace(name) == "":
		return r, errors.New("it has no datapoint; add one to it, or the parameter datapoint")
	case object.Value == nil:
		return r, errors.New("it has no value")
	case object.Time != nil && r.time == "":
		return r, errors.New("its time is empty; leave it out to mean now")
	}
	if r.series, err = in.series(name, nil); err != nil {
		return r, err
	}
	if r.value, err = jsonValue(gjson.ParseBytes(object.Value), r.series.states); err != nil {
		return r, fmt.Errorf("value: %w", err)
	}
	return r, nil
}

// jsonValue reads a number, in quotes or not, a state, or one of CSV's words. No value gives NaN.
func jsonValue(value gjson.Result, known states) (float64, error) {
	switch value.Type {
	case gjson.Number:
		return parsePlain(value.Raw)
	case gjson.Null:
		return math.NaN(), nil
	case gjson.String:
		return known.value(value.Str, parsePlain)
	default:
		return known.value(value.Raw, parsePlain)
	}
}

// parsePlain reads a number as programs spell it, or a word for true, false or no value.
func parsePlain(text string) (float64, error) {
	if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && !math.IsInf(value, 0) {
		return value, nil
	}
	if value, isWord := column.Word(text); isWord {
		return value, nil
	}
	return 0, fmt.Errorf("%.40q is not a finite number, true, false or null; for texts, give the datapoint states", text)
}

// errInJSON places a fault in the reading that starts at offset.
func errInJSON(text []byte, offset, index int, err error) error {
	if kind := fault.KindOf(err); kind == fault.TooLarge || kind == fault.Busy {
		return err
	}
	cause := err.Error()
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The decoder counts offsets from somewhere in its buffer, so find the spot again.
		again := json.NewDecoder(bytes.NewReader(text[offset:])).Decode(new(json.RawMessage))
		if spot, ok := errors.AsType[*json.SyntaxError](again); ok {
			offset += int(spot.Offset) - 1
		}
		cause = "this is not JSON: " + cause
	} else if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		cause = "it is not an object such as " + jsonExample
	} else if field, ok := strings.CutPrefix(cause, "json: unknown field "); ok {
		cause = fmt.Sprintf("the field %.40s is unknown; a reading is %s, and other JSON is read by paths given with time, series and value", field, jsonExample)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the JSON is cut short"
	}
	position := offset - bytes.LastIndexByte(text[:offset], '\n')
	return fault.Invalid.Errorf("line %d, column %d (reading %d): %s", lineAt(text, offset), position, index+1, cause)
}
