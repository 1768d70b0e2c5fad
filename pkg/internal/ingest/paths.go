package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/record"
)

const (
	maxPaths   = 100 // each is a pass over every record
	maxIgnored = 100
	maxRecords = 2_000_000 // with a time
)

func parsePaths(texts []string) (paths []record.Path) {
	for _, text := range texts {
		paths = append(paths, record.ParsePath(text))
	}
	return paths
}

// readingPaths reads JSON of any shape, by the paths in time, series and value.
type readingPaths struct {
	*intake
	timePaths, seriesPaths, valuePaths []record.Path

	matched []bool // for each of valuePaths
	members string // of the first record, for an error

	// Times are read together at the end. Until then a reading's time is an index into records.
	records []timedRecord
	times   strings.Builder
	owners  map[string]int32 // a number for each
}

type timedRecord struct {
	record.Place
	timeEnd, owner int32
}

func (in *intake) readPaths(text []byte) error {
	if len(in.Time)+len(in.Series)+len(in.Value) > maxPaths {
		return fault.Invalid.Errorf("time, series and value give over %d paths; use * for every member", maxPaths)
	}
	read := &in.report.Read
	if read.Each, read.Time, read.Series, read.Value = in.Each, in.Time, in.Series, in.Value; read.Value == nil {
		read.Value = []string{"*"}
	}
	p := &readingPaths{
		intake: in, timePaths: parsePaths(read.Time), seriesPaths: parsePaths(read.Series), valuePaths: parsePaths(read.Value),
		matched: make([]bool, len(read.Value)), owners: map[string]int32{},
	}
	if err := record.Each(text, in.Each, p.readRecord); err != nil {
		return err
	}
	if err := p.checkMatched(); err != nil {
		return err
	}
	return p.placeReadings(text)
}

// checkMatched names the value paths that no record has. It refuses the body only
// if none matches, since a device may leave out a value that has not changed.
func (p *readingPaths) checkMatched() error {
	for i, path := range p.valuePaths {
		if p.matched[i] || p.members == "" {
			continue
		}
		err := fault.Invalid.Errorf("value=%.80s matches nothing; %s", path, p.members)
		if !slices.Contains(p.matched, true) {
			return err
		}
		p.report.Skip("path", 1, err)
	}
	return nil
}

// origin is what a record says of all its values.
type origin struct {
	owner string   // the start of their names
	used  []string // the paths that gave it and the time, which a wildcard passes over
}

func (p *readingPaths) readRecord(r *record.Record) error {
	if p.members == "" {
		p.members = r.Describe()
	}
	var from *origin
	var taken map[string]string // paths by name, where two could give one
	if len(p.valuePaths) > 1 {
		taken = map[string]string{}
	}
	for i, path := range p.valuePaths {
		for m := range r.All(path) {
			if p.matched[i] = true; from == nil {
				var err error
				if from, err = p.startRecord(r); err != nil {
					return err
				}
			}
			if m.Wildcard && slices.Contains(from.used, m.Path) {
				continue
			}
			if other, again := taken[m.Name]; again && other != m.Path {
				return fault.Invalid.Errorf("%.80s and %.80s would be one datapoint; put a * in their paths where they differ", other, m.Path)
			} else if again {
				continue
			} else if taken != nil {
				taken[m.Name] = m.Path
			}
			if err := p.readValue(from.owner+m.Name, m); err != nil {
				return err
			}
		}
	}
	return nil
}

// startRecord reads a record's series and time.
func (p *readingPaths) startRecord(r *record.Record) (*origin, error) {
	from := &origin{}
	for _, path := range p.seriesPaths {
		text, err := r.Text(path)
		if err != nil {
			return nil, fmt.Errorf("series=%w", err)
		}
		from.owner, from.used = from.owner+text+".", append(from.used, r.First(path).Path)
	}
	if len(from.owner) > maxName {
		return nil, fault.Invalid.Errorf("series: %.60q is over %d bytes", from.owner, maxName)
	}
	if len(p.timePaths) == 0 {
		return from, nil
	}
	for _, path := range p.timePaths {
		text, err := r.Text(path)
		if err != nil {
			return nil, fmt.Errorf("time=%w", err)
		}
		p.times.WriteString(text)
		p.times.WriteByte(' ')
		from.used = append(from.used, r.First(path).Path)
	}
	owner, known := p.owners[from.owner]
	if !known {
		owner = int32(len(p.owners))
		p.owners[from.owner] = owner
	}
	// A time round a list is repeated for each item.
	if len(p.records) == maxRecords || len(p.owners) > maxSeries || p.times.Len() > MaxUnpacked {
		return nil, fault.TooLarge.Errorf("the body has over %d records, %d series or %d MiB of times; send it in parts", maxRecords, maxSeries, MaxUnpacked>>20)
	}
	p.records = append(p.records, timedRecord{r.Place, int32(p.times.Len()), owner})
	return from, nil
}

func (p *readingPaths) readValue(name string, m record.Match) error {
	if len(name) > maxName {
		return fault.Invalid.Errorf("the datapoint's name, %.60q, is over %d bytes", name, maxName)
	}
	s, err := p.series(name, nil)
	if err != nil {
		return err
	}
	value, err := jsonValue(m.Value, s.states)
	switch {
	case err == nil && len(p.timePaths) == 0:
		return p.add(s, p.now, value)
	case err == nil:
		return p.add(s, int64(len(p.records)-1), value)
	case !m.Wildcard && m.Value.Type == gjson.JSON:
		return fault.Invalid.Errorf("%.80s is an object or a list; for its members, give value=%.80s.*", m.Path, m.Path)
	case !m.Wildcard || len(s.states) > 0 || m.Value.Type == gjson.Number:
		return fault.Invalid.Errorf("%.80s: %w", m.Path, err)
	}
	if len(p.report.Ignored) < maxIgnored && !slices.Contains(p.report.Ignored, m.Path) {
		p.report.Ignored = append(p.report.Ignored, strings.Clone(m.Path))
	}
	p.report.Skip("text", 1, nil)
	return nil
}

// placeReadings gives each reading its record's time.
func (p *readingPaths) placeReadings(text []byte) error {
	if len(p.timePaths) == 0 {
		return nil
	}
	owners, all := make([]string, len(p.owners)), p.times.String()
	for owner, number := range p.owners {
		owners[number] = owner
	}
	cells := func(yield func(column.Cell) bool) {
		start := int32(0)
		for _, r := range p.records {
			if !yield(column.Cell{Text: all[start:r.timeEnd], Series: owners[r.owner]}) {
				return
			}
			start = r.timeEnd
		}
	}
	times, bad, err := p.readTimes(cells, &column.TimeFormat{Zone: p.zone, Mixed: true, Rows: len(p.records)})
	if err != nil {
		return p.records[bad].Wrap(text, fault.Invalid.Errorf("time: %w", err))
	}
	for _, s := range p.byName {
		for i, index := range s.Readings.Times {
			s.Readings.Times[i] = times[index]
		}
	}
	return nil
}
