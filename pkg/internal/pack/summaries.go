package pack

import (
	"time"

	"zerorow/pkg/internal/series"
)

const (
	// Raise it whenever a Summary's fields or their meanings change. Stored blobs are then rebuilt from the rows.
	summariesFormat = 2
	maxHours        = 24
)

// EncodeSummaries stores a day's summaries, one for each hour with readings.
func EncodeSummaries(header Header, hours []series.Summary) []byte {
	e := header.start()
	e.int(int64(len(hours)))
	for _, s := range hours {
		e.int(s.Count)
		e.int(s.NonZero)
		e.millis(int64(s.LongestGap))
		e.millis(int64(s.ShortestGap))
		if s.Falls {
			e.int(1)
		} else {
			e.int(0)
		}
		for _, p := range [...]series.Point{s.First, s.Last, s.Lowest, s.Highest, s.Rise} {
			e.millis(p.Time - header.Span.From)
			e.float(p.Value)
		}
		for _, value := range [...]float64{s.Sum, s.Mean, s.Squares, s.Area} {
			e.float(value)
		}
	}
	return e.sealPlain(summariesFormat)
}

// Summaries decodes a day's summaries. Whole is false for a blob that is damaged or of another format.
func (d *Decoder) Summaries(blob []byte) (header Header, hours []series.Summary, whole bool) {
	header = d.openPlain(summariesFormat, blob)
	point := func() series.Point { return series.Point{Time: header.Span.From + d.millis(), Value: d.float()} }
	d.hours = d.hours[:0]
	for range d.count(maxHours) {
		d.hours = append(d.hours, series.Summary{
			Count: d.int(), NonZero: d.int(),
			LongestGap: time.Duration(d.millis()), ShortestGap: time.Duration(d.millis()), Falls: d.int() != 0,
			First: point(), Last: point(), Lowest: point(), Highest: point(), Rise: point(),
			Sum: d.float(), Mean: d.float(), Squares: d.float(), Area: d.float(),
		})
	}
	return header, d.hours, d.complete()
}
