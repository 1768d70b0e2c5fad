package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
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
	*layout
	keys       []record // of more partitions than were read
	partitions [][]*record
	rows       []*record // of all partitions
}

// A record is one sampled row.
type record struct {
	cells map[*column]cassandra.Raw
	time  int64 // once the time columns are known
}

func takeSample(ctx context.Context, client *cassandra.Client, l *layout) (*sample, error) {
	partitionKey := l.ofKind(cassandra.PartitionKey)
	listing := (&selection{}).statement("DISTINCT "+columnList(partitionKey), l)
	keys, err := readRecords(ctx, client, listing, partitionKey, sampledKeys)
	if err != nil {
		return nil, err
	}
	s := &sample{layout: l, keys: keys}
	chosen := s.choosePartitions()
	s.partitions = make([][]*record, len(chosen))
	err = fault.Each(ctx, samplesAtOnce, chosen, func(ctx context.Context, i int, partition record) (err error) {
		s.partitions[i], err = l.readEnds(ctx, client, partition)
		return err
	})
	s.dropRows(func(*record) bool { return false })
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
	for _, c := range s.ofKind(cassandra.PartitionKey) {
		byValue := func(i, j int) int { return c.compare(s.keys[i].cells[c], s.keys[j].cells[c]) }
		chosen = append(chosen, slices.MinFunc(places, byValue), slices.MaxFunc(places, byValue))
	}
	chosen = distinct(append(chosen, places...), func(i int) int { return i })
	return each(chosen[:sampledPartitions], func(i int) record { return s.keys[i] })
}

func (c *column) compare(a, b cassandra.Raw) int {
	x, _ := c.typ.Int(a)
	y, _ := c.typ.Int(b)
	return cmp.Or(cmp.Compare(x, y), slices.Compare(a, b))
}

func (l *layout) readEnds(ctx context.Context, client *cassandra.Client, partition record) ([]*record, error) {
	restricted, columns := &selection{}, l.worthSampling()
	restricted.equal(each(l.ofKind(cassandra.PartitionKey), func(c *column) term { return term{c, key{partition.cells[c], c.typ}} }))
	statement := restricted.statement(columnList(columns), l)
	rows, err := readRecords(ctx, client, statement, columns, sampledPerEnd)
	if len(rows) == sampledPerEnd {
		var far []record
		statement.CQL += l.reversed()
		far, err = readRecords(ctx, client, statement, columns, sampledPerEnd)
		rows = append(rows, far...)
	}
	clustering := l.ofKind(cassandra.Clustering)
	return distinct(each(rows, func(r record) *record { return &r }), func(r *record) string { return r.id(clustering) }), err
}

// worthSampling leaves out what may be large: blobs, collections, and text unless it may be the value or the time.
func (l *layout) worthSampling() []*column {
	needsText := len(l.ofKind(cassandra.Clustering)) == 0 ||
		!slices.ContainsFunc(l.ofKind(cassandra.Regular), func(c *column) bool { return c.typ.IsNumber() })
	return keep(l.columns, func(c *column) bool {
		return c.IsKey() || c.Kind == cassandra.Regular && (c.typ.IsNumber() || c.typ.IsTime() || needsText && c.typ.IsText())
	})
}

func readRecords(ctx context.Context, client *cassandra.Client, s cassandra.Statement, columns []*column, limit int) ([]record, error) {
	s.CQL += fmt.Sprintf(" LIMIT %d", limit)
	var records []record
	for page, err := range client.Pages(ctx, s) {
		if err != nil {
			return nil, err
		}
		for row := cassandra.NewRow(page.Columns()); page.Scan(row.Into...); {
			cells := make(map[*column]cassandra.Raw, len(columns))
			for i, c := range columns {
				cells[c] = row.Value(i)
			}
			records = append(records, record{cells: cells})
		}
	}
	return records, nil
}

// dropRows forgets some rows, and the partitions that are left without any.
func (s *sample) dropRows(unwanted func(*record) bool) {
	for i, rows := range s.partitions {
		s.partitions[i] = slices.DeleteFunc(rows, unwanted)
	}
	s.partitions = keep(s.partitions, func(rows []*record) bool { return len(rows) > 0 })
	s.rows = slices.Concat(s.partitions...)
}

// id is the same for rows that agree in these columns.
func (r *record) id(columns []*column) string {
	return fmt.Sprintf("%x", each(columns, func(c *column) []byte { return r.cells[c] }))
}

func (r *record) text(c *column) string { return c.typ.Text(r.cells[c]) }

func (r *record) has(c *column) bool { return !c.typ.IsNull(r.cells[c]) }

// valuesOf returns a column's sampled values, each once and without null.
func (s *sample) valuesOf(c *column) []cassandra.Raw {
	filled := keep(s.rows, func(r *record) bool { return r.has(c) })
	return distinct(each(filled, func(r *record) cassandra.Raw { return r.cells[c] }), func(v cassandra.Raw) string { return string(v) })
}

func (s *sample) rowsWith(c *column, value cassandra.Raw) []*record {
	return keep(s.rows, func(r *record) bool { return slices.Equal(r.cells[c], value) })
}

func byTime(a, b *record) int { return cmp.Compare(a.time, b.time) }

// spanOf returns how long it is from the oldest of some rows to the newest.
func spanOf(rows []*record) time.Duration {
	return time.Unix(0, slices.MaxFunc(rows, byTime).time).Sub(time.Unix(0, slices.MinFunc(rows, byTime).time))
}

// spread returns the least and greatest sampled value of a column of whole numbers.
func (s *sample) spread(c *column) (least, greatest int64, ok bool) {
	values := s.valuesOf(c)
	if !c.typ.IsInteger() || len(values) == 0 {
		return 0, 0, false
	}
	least, _ = c.typ.Int(slices.MinFunc(values, c.compare))
	greatest, _ = c.typ.Int(slices.MaxFunc(values, c.compare))
	return least, greatest, true
}

// repeats reports whether most rows share these columns' values with another row.
func (s *sample) repeats(columns ...*column) bool {
	return 3*len(distinct(s.rows, func(r *record) string { return r.id(columns) })) <= 2*len(s.rows)
}

// distinct keeps the first item of each id.
func distinct[T any, ID comparable](items []T, id func(T) ID) []T {
	seen := map[ID]bool{}
	return keep(items, func(item T) bool {
		first := !seen[id(item)]
		seen[id(item)] = true
		return first
	})
}
