package feature

import (
	"slices"
	"strings"
	"testing"

	"github.com/peterstace/simplefeatures/geom"
)

func sample() []byte {
	f := Feature{Time: 1e9, Timed: true, Geometry: geom.XY{X: 1, Y: 2}.AsPoint().AsGeometry(), Properties: Properties{}.Append("speed", 2.5)}
	return f.Blob()
}

func TestDamageIsNoticed(t *testing.T) {
	blob := sample()
	if f, err := FromBlob("a", "", blob); err != nil || f.Value("speed") != 2.5 || f.Time != 1e9 {
		t.Fatalf("the whole blob gives %v, %v", f, err)
	}
	for i := range blob {
		flipped := slices.Clone(blob)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, blob[:i]} {
			if _, err := FromBlob("a", "", damaged); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%x gives %v", damaged, err)
			}
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	blob := sample()
	blob[0]++
	if _, err := FromBlob("a", "", blob); err == nil || !strings.Contains(err.Error(), "upgrade the plugin") {
		t.Errorf("got %v", err)
	}
}
