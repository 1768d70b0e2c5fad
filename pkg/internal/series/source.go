package series

import "context"

// A Source holds one or more series that are read together: a datapoint, a
// formula, a mapped table, the result of a statement.
//
// Every query takes its readings through this interface, so all sources must
// answer alike. seriestest.CheckSource holds each to these rules:
//
//   - A series has the same labels in every method, and no two share them.
//     Callers may keep the labels, and do not change them.
//   - Readings ascend. A time may repeat, and a value may be null.
//   - Reading two adjoining ranges gives what reading both at once does.
//   - Last and First never give a null, and agree with Read: they give the last
//     and first reading of the range that is not null.
//   - A range may be as wide as Always. Last and First must then cost what the
//     nearest reading costs to find. One that has to give up reports a warning.
//   - Values are numbers. A source of text gives codes, and keeps their dictionary.
//
// A Source serves one query, and one call at a time.
type Source interface {
	// Known returns the series that the source knows of without reading a range,
	// even those without readings. Others may still turn up in a read.
	Known(ctx context.Context) ([]Labels, error)
	// Read calls open once for each series that it meets, and feeds it the
	// readings in r. It stops at the first error of open or a Reader, and returns
	// it. Calls to open and the Readers do not overlap.
	Read(ctx context.Context, r Range, open func(Labels) (Reader, error)) error
	// First returns the oldest reading in r of each series that has one.
	First(ctx context.Context, r Range) ([]Latest, error)
	// Last returns the newest reading in r of each series that has one.
	Last(ctx context.Context, r Range) ([]Latest, error)
}

// Latest is one reading of one series.
type Latest struct {
	Labels Labels
	Point
}

// Reader is where the readings of one series go.
type Reader struct {
	Sink
	// Summaries, if set, asks for summaries in place of readings. A source may
	// ignore it, or mix the two as long as time ascends.
	Summaries SummarySink
}

// A Sink takes readings in ascending time. It does not keep or change a batch's
// memory, so the source may use it again.
type Sink interface {
	Add(Batch) error
}

// SinkFunc makes a function a Sink.
type SinkFunc func(Batch) error

// Add implements Sink.
func (f SinkFunc) Add(b Batch) error { return f(b) }

// A SummarySink takes summaries in place of the readings behind them.
type SummarySink interface {
	// Summarisable reports whether each UTC hour of r, which begins and ends on
	// the hour, could come as one Summary. It is asked before they are fetched.
	Summarisable(r Range) bool
	// Accepts reports whether these summaries, which are the next in time, will
	// do. If so, each is then added; if not, their readings come instead.
	Accepts(hours []Summary) bool
	AddSummary(*Summary)
}
