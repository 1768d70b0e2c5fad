package ingest

// Preview is what a dry run adds to its answer.
type Preview struct {
	Series []SeriesPreview `json:"preview"`
	*File
}

// File describes CSV for whoever offers its columns to choose from, or sends it in parts.
type File struct {
	Columns  []string `json:"columns"`
	Blank    []string `json:"blank,omitempty"` // the ignored columns that hold nothing
	FirstRow int      `json:"firstRow"`        // its line
}

// SeriesPreview shows one series.
type SeriesPreview struct {
	Datapoint string           `json:"datapoint"`
	Unit      string           `json:"unit,omitempty"`
	Count     int              `json:"count"`
	From      string           `json:"from"`
	To        string           `json:"to"`
	Readings  []ReadingPreview `json:"readings"` // the first few, of the first series
}

// ReadingPreview shows one reading.
type ReadingPreview struct {
	Time  string  `json:"time"`
	Value float64 `json:"value"`
	State string  `json:"state,omitempty"`
}

// Preview shows the start of the body's first series. statesOf is as in Request.
func (b *Body) Preview(statesOf func(datapoint string) []string) *Preview {
	const mostSeries, mostWithReadings, mostReadings = 20_000, 100, 10
	preview := &Preview{Series: []SeriesPreview{}, File: b.file}
	for n, s := range b.Series[:min(len(b.Series), mostSeries)] {
		times := s.Readings.Times
		shown := SeriesPreview{s.Name, s.Unit, len(times), formatTime(times[0]), formatTime(times[len(times)-1]), []ReadingPreview{}}
		for i := 0; n < mostWithReadings && i < min(len(times), mostReadings); i++ {
			value := s.Readings.Values[i]
			shown.Readings = append(shown.Readings, ReadingPreview{formatTime(times[i]), value, states(statesOf(s.Name)).text(value)})
		}
		preview.Series = append(preview.Series, shown)
	}
	return preview
}
