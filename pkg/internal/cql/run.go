package cql

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// Table is a result's rows, or those with one value in the first column.
type Table struct {
	*cassandra.Rows
	// Name is that value, and First is the first row with it.
	Name  string
	First series.Labels
}

// Result is tables or series. Its memory stays reserved with the context that read it.
type Result struct {
	Tables []Table
	// Series holds every row that the statement returned, those outside the time range too.
	Series *series.Memory
	// Cut is set if there were more rows than the tables may have.
	Cut bool
}

// A collector gathers a result in one of the formats.
type collector interface {
	// start is called once, before any row, with the Row that each will be scanned into.
	start(row *cassandra.Row) error
	// add takes the row last scanned. It returns errFull to end the read.
	add(ctx context.Context) error
	finish(ctx context.Context) (Result, error)
}

var errFull = errors.New("the result is full")

func (s *Select) run(ctx context.Context, client *cassandra.Client, c collector) (Result, error) {
	for _, note := range s.notes {
		report.From(ctx).Note(note)
	}
	// Virtual tables are not in the schema, and of a missing one the statement will speak.
	table, err := client.Describe(ctx, s.scope, s.keyspace, s.table)
	if err != nil && fault.KindOf(err) != fault.NotFound {
		return Result{}, err
	}
	s.warnOfLimit(ctx, table.Columns)
	e := execution{client: client, into: c, divisible: s.divisible, sizer: cassandra.NewPageSizer(s.firstPage(table.Columns)), schema: table.Columns}
	if err = e.read(ctx, s.statement); err != nil && !errors.Is(err, errFull) {
		return Result{}, s.explain(err)
	}
	cut := err != nil
	result, err := c.finish(ctx)
	result.Cut = cut
	return result, err
}

// firstPage returns how many rows to ask for before their width is known.
func (s *Select) firstPage(schema []cassandra.Column) int {
	wide := slices.ContainsFunc(schema, func(c cassandra.Column) bool { return c.MayBeWide() && s.mayShow(c.Name) })
	folds := s.aggregated && slices.ContainsFunc([]string{"count", "min", "max", "sum", "avg"}, s.selectors.has)
	most := 100
	switch {
	case s.aggregated && !wide, folds && !s.rest.has("GROUP"): // Cassandra reads an aggregate's input in pages of this size too
		most = cassandra.DefaultPageSize
	case wide && !folds && !s.rest.has("ANN"): // a vector search has only one page
		most = cassandra.FewRows
	}
	// A long statement can make its rows wide, by repeating columns or holding constants.
	return min(1+cassandra.PageBytes/len(s.statement.CQL), most)
}

// mayShow reports whether the selectors are * or may name this column.
func (s *Select) mayShow(column string) bool {
	return s.selectors.at(len(s.selectors)-2).is("*") || slices.ContainsFunc(s.selectors, func(t token) bool {
		return t.content() == column || t.kind == quoted && anyReference.MatchString(t.source)
	})
}

// An execution is one run of a Select.
type execution struct {
	client    *cassandra.Client
	into      collector
	divisible bool
	sizer     *cassandra.PageSizer
	schema    []cassandra.Column

	columns []gocql.ColumnInfo
	row     *cassandra.Row
}

// read runs a statement, in halves if it names more partitions than the server takes at once.
func (e *execution) read(ctx context.Context, s cassandra.Statement) error {
	var longest inList
	// A table that is made again with other types must not get values of the old ones.
	s.Partitions, s.Comment = 1, fmt.Sprintf(" /* %x */", crc32.ChecksumIEEE(fmt.Append(nil, e.schema)))
	s.Sizer = e.sizer
	for _, list := range inLists(s) {
		if isPartitionKey(e.schema, list.column) {
			s.Partitions *= len(list.items)
			if len(list.items) > len(longest.items) {
				longest = list
			}
		}
	}
	for page, err := range e.client.Pages(ctx, s) {
		if half := len(longest.items) / 2; cassandra.IsTooManyKeys(err) && e.divisible && half > 0 {
			if err := e.read(ctx, longest.with(longest.items[:half])); err != nil {
				return err
			}
			return e.read(ctx, longest.with(longest.items[half:]))
		}
		if err == nil {
			err = e.take(ctx, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) take(ctx context.Context, page *cassandra.Page) error {
	if e.row == nil {
		e.columns, e.row = page.Columns(), cassandra.NewRow(page.Columns())
		if err := e.into.start(e.row); err != nil {
			return err
		}
	} else if !slices.EqualFunc(e.columns, page.Columns(), sameColumn) {
		return fault.Unavailable.Errorf("the table was altered while it was being read: run the query again")
	}
	for page.Scan(e.row.Into...) {
		if err := e.into.add(ctx); err != nil {
			return err
		}
	}
	return nil
}

func sameColumn(a, b gocql.ColumnInfo) bool {
	return a.Name == b.Name && cassandra.TypeOf(a.TypeInfo).String() == cassandra.TypeOf(b.TypeInfo).String()
}

// explain adds the remedy to those of Cassandra's refusals that do not suggest a good one.
func (s *Select) explain(err error) error {
	says := func(phrase string) bool { return strings.Contains(err.Error(), phrase) }
	switch {
	case says("both ORDER BY and a IN restriction"):
		return fault.Invalid.Errorf("Cassandra cannot page a query with both ORDER BY and IN on the partition key. Remove the ORDER BY: " +
			"format series sorts by time, and a table panel can sort. For the newest row of a series, use a latest query")
	case says("values send got"): // the driver counts a tuple's elements as values
		return fault.Invalid.Errorf("a variable cannot be bound as a whole tuple: give each element its own, as in ($x, $y)")
	case cassandra.IsTooManyKeys(err):
		return fmt.Errorf("%w Name fewer keys. Lists on the partition key are read in parts only without LIMIT, GROUP BY and functions", err)
	case says("no viable alternative at input '?'"), says("mismatched input '?'"), says("Cannot infer type for term ?"):
		return fmt.Errorf("%w. A variable is bound as a value; for a name or a keyword, paste its text, as in ${column:raw}", err)
	}
	return err
}
