package eval

import (
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/series"
)

// shift maps between the times that are read and those at which they are drawn.
type shift struct {
	size calendar.Size
	zone *time.Location
}

func (e evaluation) shift(i int) shift { return shift{e.Shifts[i], e.Windows.Zone} }

// labelled tells a line of shift i from those of the query's other shifts.
func (e evaluation) labelled(l Line, i int) Line {
	switch l.shift = i; {
	case len(e.Shifts) == 1:
		return l
	case e.Shifts[i].IsZero():
		return l.withLabel(shiftLabel, "0", "")
	}
	return l.withLabel(shiftLabel, e.Shifts[i].String(), e.Shifts[i].String()+" earlier")
}

func (s shift) earlier(t int64) int64 {
	t, _ = s.size.Before(t, s.zone)
	return t
}

func (s shift) later(t int64) int64 {
	t, _ = s.size.After(t, s.zone)
	return t
}

// back returns the times to read for a range that is drawn.
func (s shift) back(r series.Range) series.Range {
	return series.Range{From: s.earlier(r.From), To: s.earlier(r.To)}
}

// forward moves readings to where they are drawn. Those of a time that does not
// exist there, such as 29 February or an hour that the clock skips, are left out.
func (s shift) forward(b series.Batch) series.Batch {
	if s.size.IsZero() {
		return b
	}
	kept := b.Slice(0, 0)
	for i, t := range b.Times {
		if t, exists := s.size.After(t, s.zone); exists && s.earlier(t) == b.Times[i] && (kept.Len() == 0 || t > kept.Times[kept.Len()-1]) {
			kept.Append(t, b.Values[i])
		}
	}
	return kept
}

// shiftedGrid is the windows to read for those that are drawn.
type shiftedGrid struct {
	series.Grid
	// index has, for each drawn window, the one that is read for it, or -1. It is nil without a shift.
	index []int
}

// grid keeps a day a day: a leap day on one side alone has no counterpart on the other.
// Windows of a month or more take it in.
func (s shift) grid(drawn series.Grid, size calendar.Size) shiftedGrid {
	if s.size.IsZero() {
		return shiftedGrid{Grid: drawn}
	}
	read := shiftedGrid{series.Grid{Range: s.back(drawn.Range)}, make([]int, len(drawn.Starts))}
	end := read.Range.From
	for i := range drawn.Starts {
		window := drawn.Window(i)
		from := end
		if end = max(from, s.earlier(window.To)); end == from {
			read.index[i] = -1
			continue
		}
		read.index[i], read.Starts = len(read.Starts), append(read.Starts, from)
		if length := window.To - window.From; !size.IsZero() && !size.InMonths() && end-from-length > int64(12*time.Hour) {
			read.Starts = append(read.Starts, from+length)
		}
	}
	read.Range.To = end
	return read
}

// drawn turns a column of the windows that were read into one of those that are drawn.
func (g shiftedGrid) drawn(column []float64) []float64 {
	if g.index == nil {
		return column
	}
	values := make([]float64, len(g.index))
	for i, read := range g.index {
		if values[i] = series.Null(); read >= 0 {
			values[i] = column[read]
		}
	}
	return values
}
