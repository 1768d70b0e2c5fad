package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"zerorow/pkg/internal/geo/feature"
)

// eachMember reads an object. Member must take the value from the decoder.
func eachMember(decoder *json.Decoder, member func(name string) error) error {
	if opening, err := decoder.Token(); err != nil {
		return err
	} else if opening != json.Delim('{') {
		return errors.New("expected an object")
	}
	for seen := map[any]bool{}; decoder.More(); {
		name, err := decoder.Token()
		switch {
		case err != nil:
			return err
		case seen[name]:
			return fmt.Errorf("%.80q occurs twice", name)
		case len(seen) == maxProperties:
			return fmt.Errorf("an object can have at most %d members", maxProperties)
		}
		seen[name] = true
		if err := member(feature.Text(name)); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func jsonProperties(object json.RawMessage) (properties feature.Properties, err error) {
	if object == nil || string(object) == "null" || string(object) == "[]" { // PHP writes the last
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	err = eachMember(decoder, func(name string) error {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		value, err := jsonProperty(raw)
		properties = properties.Append(name, value)
		return err
	})
	return properties, err
}

// jsonProperty converts a well-formed value, or none, to one of a property.
func jsonProperty(raw json.RawMessage) (any, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	switch raw[0] {
	case '{', '[':
		var compact bytes.Buffer
		err := json.Compact(&compact, raw)
		return json.RawMessage(compact.Bytes()), err
	case '"', 't', 'f', 'n':
		var value any
		err := json.Unmarshal(raw, &value)
		return value, err
	}
	number, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return nil, fmt.Errorf("%.40s is too large for a 64-bit number", raw)
	}
	if losesDigits(string(raw), number) {
		return string(raw), nil
	}
	return number, nil
}
