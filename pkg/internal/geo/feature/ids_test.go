package feature

import (
	"strconv"
	"testing"
)

func TestAnIDSetKnowsEachIDOnce(t *testing.T) {
	const count = 50_000
	var set IDSet
	for i := range 2 * count {
		if isNew := set.Add(strconv.Itoa(i % count)); isNew != (i < count) {
			t.Fatalf("at %d, the id is new: %t", i, isNew)
		}
	}
	if set.Len() != count || set.Size() > 16*count {
		t.Errorf("%d ids take %d bytes", set.Len(), set.Size())
	}
}
