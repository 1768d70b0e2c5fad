package ingest

import (
	"bytes"
	"fmt"
	"slices"
)

var errLongName = fmt.Errorf("with its tags, the name is over %d bytes", maxName)

// tag is a tag of line protocol, or a label of Prometheus.
type tag struct{ key, value []byte }

// sortTags puts tags in the order that they have in a name, and refuses a key that comes twice.
func sortTags(tags []tag) error {
	slices.SortFunc(tags, func(a, b tag) int { return bytes.Compare(a.key, b.key) })
	for i := 1; i < len(tags); i++ {
		if bytes.Equal(tags[i].key, tags[i-1].key) {
			return fmt.Errorf("the tag %.40q is given twice", tags[i].key)
		}
	}
	return nil
}

// appendTags ends a datapoint's name with its sorted tags.
func appendTags(name []byte, tags []tag) []byte {
	for _, t := range tags {
		name = appendEscaped(append(name, ','), t.key)
		name = appendEscaped(append(name, '='), t.value)
	}
	return name
}

// appendEscaped keeps the tag a="1,b=2" from sharing a name with the tags a=1 and b=2.
func appendEscaped(name, text []byte) []byte {
	for _, c := range text {
		if c == ',' || c == '=' {
			name = append(name, '\\')
		}
		name = append(name, c)
	}
	return name
}

func tagMap(tags []tag) map[string]string {
	byKey := make(map[string]string, len(tags))
	for _, t := range tags {
		byKey[string(t.key)] = string(t.value)
	}
	return byKey
}
