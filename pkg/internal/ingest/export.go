package ingest

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"zerorow/pkg/internal/series"
)

// Export writes readings as CSV that Readings takes back unchanged.
type Export struct{ writer *csv.Writer }

// NewExport starts an export. Nothing reaches w before the first few thousand bytes, or Close.
func NewExport(w io.Writer) *Export {
	e := &Export{csv.NewWriter(w)}
	_ = e.writer.Write([]string{"datapoint", "time", "value"}) // The writer keeps its error for Close.
	return e
}

// Series returns a sink for the readings of one datapoint. A value that stands for one of its states is written as that text.
func (e *Export) Series(name string, states []string) series.Sink {
	name = cellOf(name, needsGuard)
	cells := make(map[float64]string, len(states))
	for code, state := range states {
		cells[float64(code)] = cellOf(state, stateNeedsGuard)
	}
	return series.SinkFunc(func(b series.Batch) error {
		for i, t := range b.Times {
			cell, isState := cells[b.Values[i]]
			if !isState {
				cell = formatValue(b.Values[i])
			}
			if err := e.writer.Write([]string{name, formatTime(t), cell}); err != nil {
				return err
			}
		}
		return nil
	})
}

const abortMark = "the export is incomplete"

// Abort ends an export that failed with a line that says so, and that Readings refuses.
func (e *Export) Abort(cause string) {
	_ = e.writer.Write([]string{"ERROR", abortMark, cause}) // The writer keeps its error for Close.
}

// Close writes what is left.
func (e *Export) Close() error {
	e.writer.Flush()
	return e.writer.Error()
}

// formatValue gives the fewest digits that read back as the same number, with an
// exponent only where a meter's count would not get one.
func formatValue(value float64) string {
	if size := math.Abs(value); size >= 1e21 || size < 1e-6 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// guard, put before a cell, keeps a spreadsheet from running it as a formula.
// It also keeps the space round a name, which is otherwise dropped.
const guard = "'"

func needsGuard(name string) bool {
	name = strings.TrimLeft(name, guard)
	return name != "" && (strings.IndexByte("=+-@", name[0]) >= 0 || name != strings.TrimSpace(name))
}

// stateNeedsGuard also keeps a state such as "3 kW" or "1,5" from being taken for a number.
func stateNeedsGuard(state string) bool {
	bare := strings.TrimLeft(state, guard)
	return needsGuard(state) || strings.IndexAny(bare, "0123456789.,(−–") == 0
}

func cellOf(text string, guarded func(string) bool) string {
	if guarded(text) {
		text = guard + text
	}
	return strings.ReplaceAll(text, "\r\n", "\r\r\n") // encoding/csv drops one CR before each LF that it reads
}

// textIn undoes cellOf.
func textIn(cell string, guarded func(string) bool) string {
	if text, found := strings.CutPrefix(cell, guard); found && guarded(text) {
		return text
	}
	return strings.TrimSpace(cell)
}

// nameIn returns the datapoint's name in a cell.
func nameIn(cell string) string { return textIn(cell, needsGuard) }
