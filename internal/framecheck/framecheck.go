// Package framecheck tells tests whether frames are fit for Grafana: that they
// survive the trip to it, and that alert rules accept those that are series or
// numbers. Frames that break these rules often look fine on a panel.
package framecheck

import (
	"errors"
	"fmt"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

// Check fails the test unless the frames of one query are well formed. They may
// be series, numbers, logs, no data or plain tables.
func Check(t testing.TB, frames data.Frames) {
	t.Helper()
	if err := wellFormed(frames); err != nil {
		t.Errorf("malformed frames: %v", err)
	}
}

// CheckAlert is Check for the answer to an alert rule, where a plain table must
// also be one number per row, with text that tells the rows apart.
func CheckAlert(t testing.TB, frames data.Frames) {
	t.Helper()
	if err := Alertable(frames); err != nil {
		t.Errorf("frames that an alert rule refuses: %v", err)
	}
}

// shapes holds the rule for each frame type that the plugin may use.
var shapes = map[data.FrameType]func(*data.Frame) error{
	data.FrameTypeTimeSeriesMulti: timeSeries,
	data.FrameTypeNumericMulti:    number,
}

func typeOf(frame *data.Frame) data.FrameType {
	if frame.Meta == nil || frame.Meta.Type == data.FrameTypeTable || frame.Meta.Type == data.FrameTypeLogLines {
		return data.FrameTypeUnknown
	}
	return frame.Meta.Type
}

func wellFormed(frames data.Frames) error {
	if len(frames) == 0 {
		return errors.New("there is no frame, but no data is one frame without fields")
	}
	labelSets := map[string]bool{}
	for i, frame := range frames {
		err := transportable(frame)
		switch {
		case err != nil:
		case typeOf(frame) != typeOf(frames[0]):
			err = fmt.Errorf("its type is %q, and the first frame's is %q", typeOf(frame), typeOf(frames[0]))
		case len(frame.Fields) == 0 && len(frames) > 1:
			err = errors.New("it has no fields, which means no data, yet there are other frames")
		case typeOf(frame) != data.FrameTypeUnknown:
			err = typed(frame, labelSets)
		case frame.Meta != nil && frame.Meta.Type == data.FrameTypeLogLines && len(frame.Fields) > 0:
			err = logLines(frame)
		}
		if err != nil {
			return fmt.Errorf("frame %d: %w", i, err)
		}
	}
	return nil
}

// typed checks a series or a number, and adds its labels to those seen.
func typed(frame *data.Frame, labelSets map[string]bool) error {
	shape, known := shapes[frame.Meta.Type]
	switch {
	case !known:
		return fmt.Errorf("type %q is not one of the multi types", frame.Meta.Type)
	case frame.Meta.TypeVersion != data.FrameTypeVersion{0, 1}:
		return fmt.Errorf("the type version is %s, not 0.1", frame.Meta.TypeVersion)
	case len(frame.Fields) == 0:
		return nil
	}
	if err := shape(frame); err != nil {
		return err
	}
	labels := fmt.Sprintf("%q", map[string]string(frame.Fields[len(frame.Fields)-1].Labels))
	if labelSets[labels] {
		return fmt.Errorf("an earlier frame has the same labels, %s", labels)
	}
	labelSets[labels] = true
	return nil
}

func timeSeries(frame *data.Frame) error {
	if len(frame.Fields) != 2 || frame.Fields[0].Type() != data.FieldTypeTime || !frame.Fields[1].Type().Numeric() {
		return errors.New("a series is a time field without nulls, then a number field")
	}
	times := frame.Fields[0]
	for row := 1; row < times.Len(); row++ {
		before, _ := times.At(row - 1).(time.Time)
		if at, _ := times.At(row).(time.Time); !at.After(before) {
			return fmt.Errorf("row %d: %s does not come after %s", row, at, before)
		}
	}
	return nil
}

// logLines holds a frame to the data plane's contract for logs.
func logLines(frame *data.Frame) error {
	for name, want := range map[string]data.FieldType{"timestamp": data.FieldTypeTime, "body": data.FieldTypeString} {
		if field, _ := frame.FieldByName(name); field == nil || field.Type() != want {
			return fmt.Errorf("logs need a field %s of type %s, without nulls", name, want.ItemTypeString())
		}
	}
	return nil
}

func number(frame *data.Frame) error {
	if len(frame.Fields) != 1 || !frame.Fields[0].Type().Numeric() || frame.Rows() > 1 {
		return errors.New("a number is one number field with at most one row")
	}
	return nil
}

// transportable finds what fails the whole request, or changes on the way.
func transportable(frame *data.Frame) error {
	texts := []string{frame.Name}
	if frame.Meta != nil {
		texts = append(texts, frame.Meta.ExecutedQueryString)
		for _, notice := range frame.Meta.Notices {
			texts = append(texts, notice.Text)
		}
	}
	for _, field := range frame.Fields {
		if field.Len() != frame.Rows() {
			return fmt.Errorf("field %q has %d rows, and the first has %d", field.Name, field.Len(), frame.Rows())
		}
		texts = append(texts, field.Name)
		for key, value := range field.Labels {
			texts = append(texts, key, value)
		}
		if field.Type().Numeric() {
			continue
		}
		for row := range field.Len() {
			cell, present := field.ConcreteAt(row)
			if text, ok := cell.(string); ok {
				texts = append(texts, text)
			}
			if at, ok := cell.(time.Time); ok && present && !time.Unix(0, at.UnixNano()).Equal(at) {
				return fmt.Errorf("field %q, row %d: %s would wrap round", field.Name, row, at)
			}
		}
	}
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8", text)
		}
	}
	return nil
}

// Alertable says why an alert rule would refuse the frames of one query.
func Alertable(frames data.Frames) error {
	if err := wellFormed(frames); err != nil || typeOf(frames[0]) != data.FrameTypeUnknown {
		return err
	}
	table := frames[0]
	if len(frames) > 1 {
		return errors.New("there are several untyped frames")
	}
	if len(table.Fields) == 0 {
		return nil
	}
	texts := table.TypeIndices(data.FieldTypeString, data.FieldTypeNullableString)
	if numbers := table.TypeIndices(data.NumericFieldTypes()...); len(numbers) != 1 || len(texts) != len(table.Fields)-1 {
		return errors.New("a table must have exactly one number field, and otherwise only text")
	}
	seen := map[string]bool{}
	for row := range table.Rows() {
		var cells []any
		for _, field := range texts {
			cell, _ := table.ConcreteAt(field, row)
			cells = append(cells, cell)
		}
		labels := fmt.Sprintf("%q", cells)
		if seen[labels] {
			return fmt.Errorf("row %d has the text of an earlier row", row)
		}
		seen[labels] = true
	}
	return nil
}
