package propose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// The bounds of a sample.
const (
	sampledKeys       = 1000
	sampledPartitions = 64
	sampledPerEnd     = 10
	samplesAtOnce     = 8
)

// A sample is the rows at both ends of some partitions. The ends show where a
// writer cuts its buckets, which a table's first rows never do.
type sample struct {
	*meta.Table
	keys       []record // of more partitions than were read
	hasAllKeys bool
	partitions [][]*record
	rows       []*record // of all partitions
}

// A record is one sampled row.
type record struct {
	cells   map[*meta.Column]cassandra.Raw
	time    int64 // once the time columns are known
	written int64 // microseconds; 0 if unknown
}

func takeSample(ctx context.Context, client *cassandra.Client, t *meta.Table) (*sample, error) {
	s := &sample{Table: t}
	all, err := t.Partitions(ctx, client, sampledKeys, func(key []meta.Term) {
		cells := map[*meta.Column]cassandra.Raw{}
		for _, term := range key {
			cells[term.Column] = term.Value.Raw
		}
		s.keys = append(s.keys, record{cells: cells})
	})
	if err != nil {
		return nil, err
	}
	s.hasAllKeys = all
	chosen := s.choosePartitions()
	s.partitions = make([][]*record, len(chosen))
	err = fault.Each(ctx, samplesAtOnce, chosen, func(ctx context.Context, i int, partition record) (err error) {
		// Some hosted services have no WRITETIME, or only once it is switched on.
		if s.partitions[i], err = s.readEnds(ctx, client, partition, true); fault.KindOf(err) == fault.Invalid {
			s.partitions[i], err = s.readEnds(ctx, client, partition, false)
		}
		return err
	})
	s.dropRows(func(*record) bool { return false }) // which also fills s.rows
	return s, cassandra.Explain(err)
}

// choosePartitions takes each key column's least and greatest value, which finds the oldest
// and newest bucket and a zero row. The rest are as random as the order of tokens.
func (s *sample) choosePartitions() []record {
	if len(s.keys) <= sampledPartitions {
		return s.keys
	}
	places := make([]int, len(s.keys))
	for i := range places {
		places[i] = i
	}
	var chosen []int
	for _, c := range s.OfKind(cassandra.PartitionKey) {
		byValue := func(i, j int) int { return c.Compare(s.keys[i].cells[c], s.keys[j].cells[c]) }
		chosen = append(chosen, slices.MinFunc(places, byValue), slices.MaxFunc(places, byValue))
	}
	chosen = slice.Distinct(append(chosen, places...), func(i int) int { return i })
	return slice.Map(chosen[:sampledPartitions], func(i int) record { return s.keys[i] })
}

func (s *sample) readEnds(ctx context.Context, client *cassandra.Client, partition record, withWriteTimes bool) ([]*record, error) {
	// Blobs and collections may be large, and tell nothing of a mapping.
	columns := slice.Filter(s.Columns, func(c *meta.Column) bool {
		return c.IsKey() || c.Kind == cassandra.Regular && (c.Codec.IsNumber() || c.Codec.IsTime() || c.Codec.IsText() || c.IsUUID())
	})
	selected := []string{meta.ColumnList(columns)}
	for _, c := range columns {
		if withWriteTimes && !c.IsKey() && c.Type != "counter" {
			selected = append(selected, "WRITETIME("+c.Quoted()+")")
		}
	}
	what := strings.Join(selected, ", ")
	var where meta.Where
	for _, c := range s.OfKind(cassandra.PartitionKey) {
		where.Equal(c.With(partition.cells[c]))
	}
	statement := s.Select(what, &where)
	rows, err := readRecords(ctx, client, statement, columns)
	if len(rows) == sampledPerEnd {
		var far []*record
		statement.CQL += s.Reversed()
		far, err = readRecords(ctx, client, statement, columns)
		rows = append(rows, far...)
	}
	clustering := s.OfKind(cassandra.Clustering)
	return slice.Distinct(rows, func(r *record) string { return r.id(clustering) }), err
}

// readRecords runs a statement that selects these columns, and then any write times.
func readRecords(ctx context.Context, client *cassandra.Client, s cassandra.Statement, columns []*meta.Column) ([]*record, error) {
	var records []*record
	for page, err := range client.Pages(ctx, meta.Limited(s, sampledPerEnd)) {
		if err != nil {
			return nil, err
		}
		for row := cassandra.NewRow(page.Columns()); page.Scan(row.Into...); {
			r := &record{cells: make(map[*meta.Column]cassandra.Raw, len(columns))}
			for i, typ := range row.Types {
				if i < len(columns) {
					r.cells[columns[i]] = row.Value(i)
				} else if micros, ok := typ.Int(row.Value(i)); ok {
					r.written = max(r.written, micros)
				}
			}
			records = append(records, r)
		}
	}
	return records, nil
}

// dropRows forgets some rows, and the partitions that are left without any.
func (s *sample) dropRows(unwanted func(*record) bool) {
	for i, rows := range s.partitions {
		s.partitions[i] = slices.DeleteFunc(rows, unwanted)
	}
	s.partitions = slice.Filter(s.partitions, func(rows []*record) bool { return len(rows) > 0 })
	s.rows = slices.Concat(s.partitions...)
}

// id is the same for rows that agree in these columns.
func (r *record) id(columns []*meta.Column) string {
	return fmt.Sprintf("%x", slice.Map(columns, func(c *meta.Column) []byte { return r.cells[c] }))
}

func (r *record) text(c *meta.Column) string { return c.Codec.Text(r.cells[c]) }

func (r *record) has(c *meta.Column) bool { return !c.Codec.IsNull(r.cells[c]) }

func (r *record) number(c *meta.Column) float64 { return meta.Number(c.Codec, r.cells[c]) }

func (r *record) hasNumber(c *meta.Column) bool { return !series.IsNull(r.number(c)) }

// groupBy returns the rows that agree in these columns, group by group.
func groupBy(rows []*record, columns []*meta.Column) map[string][]*record {
	groups := map[string][]*record{}
	for _, r := range rows {
		groups[r.id(columns)] = append(groups[r.id(columns)], r)
	}
	return groups
}

// valuesOf returns a column's sampled values, each once and without null.
func (s *sample) valuesOf(c *meta.Column) []cassandra.Raw {
	filled := slice.Filter(s.rows, func(r *record) bool { return r.has(c) })
	return slice.Distinct(slice.Map(filled, func(r *record) cassandra.Raw { return r.cells[c] }), func(v cassandra.Raw) string { return string(v) })
}

func (s *sample) rowsWith(c *meta.Column, value cassandra.Raw) []*record {
	return slice.Filter(s.rows, func(r *record) bool { return slices.Equal(r.cells[c], value) })
}

func byTime(a, b *record) int { return cmp.Compare(a.time, b.time) }

// spanOf returns how long it is from the oldest of some rows to the newest.
func spanOf(rows []*record) time.Duration {
	return time.Unix(0, slices.MaxFunc(rows, byTime).time).Sub(time.Unix(0, slices.MinFunc(rows, byTime).time))
}

// spread returns the least and greatest sampled value of a column of whole numbers.
func (s *sample) spread(c *meta.Column) (least, greatest int64, ok bool) {
	values := s.valuesOf(c)
	if !c.Codec.IsInteger() || len(values) == 0 {
		return 0, 0, false
	}
	least, _ = c.Codec.Int(slices.MinFunc(values, c.Compare))
	greatest, _ = c.Codec.Int(slices.MaxFunc(values, c.Compare))
	return least, greatest, true
}

// repeats reports whether most rows share these columns' values with another row.
func (s *sample) repeats(columns ...*meta.Column) bool {
	return 3*len(slice.Distinct(s.rows, func(r *record) string { return r.id(columns) })) <= 2*len(s.rows)
}
