package cql

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const maxLabelSets = 100_000

// A grouping sorts a result into series. Rows come in any order, so it holds them all.
//
// The statement alone decides which rows there are: Read gives those outside
// its range too, and Last finds only what the statement has returned.
type grouping struct {
	room   int
	named  []string
	ranged []string

	row *cassandra.Row
	roles
	identity []int // the labels that tell series apart; the others are those of a series' first row
	byKey    map[string]*group
	groups   []*group
	key      []byte
	timeless int
}

// A group is the rows of one set of labels.
type group struct {
	labels series.Labels
	points [][]series.Point // for each value column
}

// Series reads the result as series. The columns named in labels are labels even if they are numbers.
func (s *Select) Series(ctx context.Context, client *cassandra.Client, limits Limits, labels []string) (Result, error) {
	return s.run(ctx, client, s.grouping(limits, labels))
}

func (s *Select) grouping(limits Limits, labels []string) *grouping {
	return &grouping{room: limits.Values, named: labels, ranged: s.ranged}
}

func (s *grouping) start(row *cassandra.Row) (err error) {
	s.roles, err = assignRoles(row, s.named, s.ranged)
	s.row, s.identity, s.byKey = row, s.labels, map[string]*group{}
	return err
}

func (s *grouping) add() error {
	at, ok, err := s.timeOf(s.row)
	if !ok {
		s.timeless++
		return err
	}
	if s.room -= len(s.values); s.room < 0 {
		return errFull
	}
	g, err := s.groupOfRow()
	if err != nil {
		return err
	}
	for i, column := range s.values {
		g.points[i] = append(g.points[i], series.Point{Time: at, Value: s.row.Types[column].Number(s.row.Value(column))})
	}
	return nil
}

// groupOfRow goes by the labels' bytes, which saves spelling them for every row.
// Null is then the same as empty text, as it is in a label.
func (s *grouping) groupOfRow() (*group, error) {
	s.key = appendKey(s.key[:0], s.row, s.identity)
	if g := s.byKey[string(s.key)]; g != nil {
		return g, nil
	}
	g := &group{textsOf(s.row, s.labels), make([][]series.Point, len(s.values))}
	if len(s.groups) == maxLabelSets {
		return nil, fault.Invalid.Errorf("the labels %s have more than %d combinations: leave out the columns that differ from row to row",
			strings.Join(slices.Sorted(maps.Keys(g.labels)), ", "), maxLabelSets)
	}
	s.byKey[string(s.key)], s.groups = g, append(s.groups, g)
	return g, nil
}

func appendKey(key []byte, row *cassandra.Row, columns []int) []byte {
	for _, column := range columns {
		value := row.Value(column)
		key = append(binary.AppendUvarint(key, uint64(len(value))), value...)
	}
	return key
}

// textsOf spells these columns of the row last scanned, by their names.
func textsOf(row *cassandra.Row, columns []int) series.Labels {
	texts := series.Labels{}
	for _, column := range columns {
		texts[row.Names[column]] = row.Types[column].Text(row.Value(column))
	}
	return texts
}

func (s *grouping) finish(trace *report.Collector) Result {
	for _, g := range s.groups {
		for _, points := range g.points {
			slices.SortStableFunc(points, byTime)
		}
	}
	if len(s.otherTimes) > 0 {
		trace.Warn(fmt.Sprintf("The time is column %s, though it could be %s. Select the right one AS time, or leave the others out.",
			s.row.Names[s.time], strings.Join(s.otherTimes, " or ")))
	}
	if s.timeless > 0 {
		trace.Warn(fmt.Sprintf("Rows left out because %s is null or outside the years 1678 to 2261: %d.", s.row.Names[s.time], s.timeless))
	}
	return Result{Series: s}
}

func byTime(a, b series.Point) int { return cmp.Compare(a.Time, b.Time) }

func (s *grouping) labelsOf(g *group, value int) series.Labels {
	labels := maps.Clone(g.labels)
	labels[fieldLabel] = s.row.Names[s.values[value]]
	return labels
}

// Read implements series.Source.
func (s *grouping) Read(_ context.Context, _ series.Range, open func(series.Labels) (series.Reader, error)) error {
	const batchSize = 4096
	var batch series.Batch
	for _, g := range s.groups {
		for i, points := range g.points {
			sink, err := open(s.labelsOf(g, i))
			if err != nil {
				return err
			}
			for some := range slices.Chunk(points, batchSize) {
				batch = batch.Slice(0, 0)
				for _, p := range some {
					batch.Append(p.Time, p.Value)
				}
				if err := sink.Add(batch); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Last implements series.Source.
func (s *grouping) Last(_ context.Context, r series.Range) ([]series.Latest, error) {
	return s.find(r, slices.Backward), nil
}

// First implements series.Source.
func (s *grouping) First(_ context.Context, r series.Range) ([]series.Latest, error) {
	return s.find(r, slices.All), nil
}

// Known implements series.Source. A statement names no series but by its rows.
func (s *grouping) Known(context.Context) ([]series.Labels, error) { return nil, nil }

// find returns, for each series, the first reading of r in this order that is not null.
func (s *grouping) find(r series.Range, order func([]series.Point) iter.Seq2[int, series.Point]) []series.Latest {
	var found []series.Latest
	for _, g := range s.groups {
		for i, points := range g.points {
			for _, p := range order(within(points, r)) {
				if !series.IsNull(p.Value) {
					found = append(found, series.Latest{Labels: s.labelsOf(g, i), Point: p})
					break
				}
			}
		}
	}
	return found
}

func within(points []series.Point, r series.Range) []series.Point {
	from, _ := slices.BinarySearchFunc(points, series.Point{Time: r.From}, byTime)
	to, _ := slices.BinarySearchFunc(points, series.Point{Time: r.To}, byTime)
	return points[from:max(from, to)]
}
