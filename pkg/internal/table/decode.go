package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// A page is one page of a job, decoded.
type page struct {
	runs  []*run
	rows  []Row // in place of the runs' readings, for Rows
	notes map[int64]*notes
	size  int  // rows read, in range or not
	more  bool // the statement may have another page

	// The last row in range, if there is one.
	hasRows bool
	last    int64
	period  int // its place among the job's
}

// A run is the rows of one page that share their labels and their bucket.
type run struct {
	id      string // the same for the same labels, within a group
	columns series.Labels
	bucket  int64            // its start
	fields  [][]series.Point // for each series, in the order read
}

// seriesID tells the series of one group apart.
type seriesID struct {
	run   string
	field int
}

// notes are the warnings and the expiry of one UTC day's rows.
type notes struct {
	warnings []string
	ttl      time.Duration // the shortest; 0 for none
}

func (n *notes) warn(text string) {
	if !slices.Contains(n.warnings, text) {
		n.warnings = append(n.warnings, text)
	}
}

func (n *notes) expire(ttl time.Duration) {
	if ttl > 0 && (n.ttl == 0 || ttl < n.ttl) {
		n.ttl = ttl
	}
}

func (n *notes) merge(other *notes) {
	n.expire(other.ttl)
	for _, text := range other.warnings {
		n.warn(text)
	}
}

// A decoder turns one page into runs or rows. Values take their types from the
// page itself, so a column that was just dropped and added again reads right.
type decoder struct {
	*reader
	page
	job job
	row *cassandra.Row

	// Places in the row.
	valueAt, labelAt, filterAt []int
	bucketAt, firstTTL         int

	byID      map[string]*run
	id        []byte
	inPeriod  int
	sawStray  bool
	current   *run
	rowLabels map[*run]series.Labels
}

func (r *reader) decode(from *cassandra.Page, j job) (page, error) {
	selected := r.selected()
	d := &decoder{
		reader: r, page: page{size: from.Len(), more: from.More(), notes: map[int64]*notes{}}, job: j, row: cassandra.NewRow(from.Columns()),
		valueAt:  slice.Map(r.values, func(v value) int { return slices.Index(selected, v.column) }),
		labelAt:  slice.Map(r.varying, func(c *meta.Column) int { return slices.Index(selected, c) }),
		filterAt: slice.Map(r.filters, func(c choice) int { return slices.Index(selected, c.Column) }),
		bucketAt: len(selected), firstTTL: len(selected), byID: map[string]*run{}, rowLabels: map[*run]series.Labels{},
	}
	if len(j.periods) > 1 {
		d.firstTTL++
	}
	for from.Scan(d.row.Into...) {
		if !d.passes() {
			continue
		}
		t, err := r.clock.Read(d.row)
		if errors.Is(err, meta.ErrOutOfRange) {
			continue
		}
		if err != nil {
			return page{}, err
		}
		if !d.belongs(t) || !j.within.Contains(t) {
			continue
		}
		if r.overrun != "" && r.clock.Overruns(d.row.Value(1)) {
			d.notesAt(t).warn(r.overrun)
		}
		if d.findRun(); r.wantsRow != nil {
			d.addRow(t)
		} else {
			d.addReadings(t)
		}
		d.noteTTLs(t)
		d.hasRows, d.last, d.period = true, t, d.inPeriod
	}
	return d.page, from.Err()
}

// passes reports whether the row has one of the wanted values in each filter's column.
func (d *decoder) passes() bool {
	for i, at := range d.filterAt {
		if !d.filters[i].has(d.row.Value(at)) {
			return false
		}
	}
	return true
}

// belongs reports whether the row lies in its bucket or in the margin around it.
func (d *decoder) belongs(t int64) bool {
	periods, finest := d.job.periods, len(d.buckets)-1
	if len(periods) == 0 {
		return true
	}
	if len(periods) > 1 {
		if key := d.row.Value(d.bucketAt); !bytes.Equal(key, periods[d.inPeriod].keys[finest].Raw) {
			d.inPeriod = max(0, slices.IndexFunc(periods, func(p period) bool { return bytes.Equal(key, p.keys[finest].Raw) }))
			d.current = nil
			clear(d.byID)
		}
	}
	p := &periods[d.inPeriod]
	if p.takes.Contains(t) {
		return true
	}
	if !d.sawStray && d.job.within.Contains(t) {
		if d.sawStray = true; !d.finds(p.keys, t) {
			d.notesAt(t).warn(d.strayWarning(p.keys, t))
		}
	}
	return false
}

func (d *decoder) notesAt(t int64) *notes {
	start := series.Floor(t, day)
	if d.notes[start] == nil {
		d.notes[start] = &notes{}
	}
	return d.notes[start]
}

// findRun makes the row's run the current one.
func (d *decoder) findRun() {
	d.id = d.id[:0]
	for _, at := range d.labelAt {
		d.id = append(binary.AppendUvarint(d.id, uint64(len(d.row.Value(at)))), d.row.Value(at)...)
	}
	if d.current != nil && d.current.id == string(d.id) {
		return
	}
	if d.current = d.byID[string(d.id)]; d.current != nil {
		return
	}
	r := &run{id: string(d.id), columns: maps.Clone(d.job.labels), fields: make([][]series.Point, d.fieldCount())}
	for i, at := range d.labelAt {
		r.columns[d.varying[i].Name] = d.row.Types[at].Text(d.row.Value(at))
	}
	if len(d.job.periods) > 0 {
		r.bucket = d.job.periods[d.inPeriod].From
	}
	if len(d.varying) == 0 && len(d.runs) == 0 && d.wantsRow == nil {
		for i := range r.fields {
			r.fields[i] = make([]series.Point, 0, d.size)
		}
	}
	d.current, d.byID[r.id], d.runs = r, r, append(d.runs, r)
}

func (d *decoder) cell(i int, t int64) Cell {
	v, cell := &d.values[i], Cell{d.row.Types[d.valueAt[i]], d.row.Value(d.valueAt[i])}
	if v.named {
		return Cell{textType, []byte(d.nameOf(v.column.Name, cell.Text()))}
	}
	if v.paths == nil {
		return cell
	}
	cell, isJSON := v.follow(cell)
	if !isJSON {
		d.notesAt(t).warn(fmt.Sprintf("Column %s holds text that is not JSON, which counts as null.", v.column.Name))
	}
	return cell
}

func (d *decoder) addReadings(t int64) {
	fields := d.current.fields
	for i := range d.values {
		reading := series.Point{Time: t, Value: d.number(i, t)}
		if !d.spec.Coalesce {
			fields[i] = append(fields[i], reading)
		} else if !series.IsNull(reading.Value) || i == len(d.values)-1 {
			fields[0] = append(fields[0], reading)
			return
		}
	}
}

// number returns value i, or the code of its text.
func (d *decoder) number(i int, t int64) float64 {
	cell := d.cell(i, t)
	if d.texts != nil && !cell.IsNull() {
		return d.texts.code(cell.Text())
	}
	number := cell.Number()
	if series.IsNull(number) && cell.Type.IsText() && len(bytes.TrimSpace(cell.Value)) > 0 {
		d.notesAt(t).warn("Column " + d.values[i].name + " holds text that is not a number, which counts as null. Set text to draw it as states.")
	}
	return number
}

func (d *decoder) addRow(t int64) {
	if d.rowLabels[d.current] == nil {
		d.rowLabels[d.current] = d.named(d.current.columns)
	}
	row := Row{Time: t, Labels: d.rowLabels[d.current], Cells: make([]Cell, len(d.values))}
	for i := range row.Cells {
		row.Cells[i] = d.cell(i, t)
	}
	if d.wantsRow(&row) {
		d.rows = append(d.rows, row)
	}
}

func (d *decoder) noteTTLs(t int64) {
	for at := d.firstTTL; at < len(d.row.Types); at++ {
		typ, cell := d.row.Types[at], d.row.Value(at)
		if cell == nil {
			continue
		}
		if seconds, single := typ.Int(cell); single {
			d.notesAt(t).expire(time.Duration(seconds) * time.Second)
			continue
		}
		// A collection has one for each element.
		for _, seconds := range gjson.Parse(typ.Text(cell)).Array() {
			d.notesAt(t).expire(time.Duration(seconds.Int()) * time.Second)
		}
	}
}
