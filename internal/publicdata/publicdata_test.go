package publicdata

import (
	"path/filepath"
	"testing"
)

// outcome notes how Read would end a test.
type outcome struct {
	testing.TB
	ended string
}

func (o *outcome) Skipf(string, ...any) { o.end("skipped") }
func (o *outcome) Fatal(...any)         { o.end("failed") }

func (o *outcome) end(how string) {
	if o.ended == "" {
		o.ended = how
	}
}

func TestAMissingFileSkipsOnlyWithoutTheDirectory(t *testing.T) {
	for dir, want := range map[string]string{t.TempDir(): "failed", filepath.Join(t.TempDir(), "absent"): "skipped"} {
		t.Setenv(Variable, dir)
		got := &outcome{TB: t}
		if Read(got, "readings/a.csv"); got.ended != want {
			t.Errorf("%s: the test %s, want it %s", dir, got.ended, want)
		}
	}
}
