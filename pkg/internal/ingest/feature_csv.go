package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

var (
	errNoPosition   = errors.New("no header names a latitude and a longitude, or WKT; name the columns with latitude and longitude, or with wkt")
	errHalfPosition = errors.New("half of the position is missing")
)

// featureTable is a table whose rows are features.
type featureTable struct {
	*sheet.Table
	positionColumns
	notes          notes
	id, visibility *sheet.Column // nil unless named
	time           []*sheet.Column
	properties     []propertyColumn
	marks          column.Mark // that the properties were read with
	above          positionSum // of the rows read so far
}

func (ds *drafts) readCSV(text []byte) error {
	t, err := ds.readTable(text)
	if err != nil {
		return err
	}
	if err := t.findColumns(&ds.featureParams); err != nil {
		return err
	}
	cursors, cells := make([]sheet.Cursor, len(t.Columns)), make(rowCells, len(t.Columns))
	for i := range cursors {
		cursors[i], ds.headers = t.Columns[i].Cursor(), append(ds.headers, t.Name(&t.Columns[i]))
	}
	for row := range t.Lines {
		for i := range cursors {
			cells[i] = strings.TrimSpace(cursors[i].Next())
		}
		if err := ds.addRow(t, row, cells); err != nil {
			return err
		}
	}
	return nil
}

// rowCells are the cells of one row, without the space round them.
type rowCells []string

// in returns the cell in a column, or nothing if c is nil.
func (cells rowCells) in(c *sheet.Column) string {
	if c == nil {
		return ""
	}
	return cells[c.Number-1]
}

func (ds *drafts) addRow(t *featureTable, row int, cells rowCells) (err error) {
	d := draft{position: int(t.Lines[row])}
	if d.Geometry, err = t.geometry(row, cells); err != nil {
		return ds.invalid(err, "")
	}
	if d.Geometry.IsEmpty() {
		ds.empty++
		return nil
	}
	if err := t.complete(&d, row, cells); err != nil {
		return err
	}
	if err := ds.add(d); err != nil {
		return fmt.Errorf("line %d: %w", d.position, err)
	}
	return nil
}

// readTable takes for the header the first row that names a position's columns.
func (ds *drafts) readTable(text []byte) (*featureTable, error) {
	s, err := sheet.Open(text, delimiters[ds.Delimiter])
	if err != nil {
		return nil, err
	}
	ds.Delimiter = delimiterName(s.Delimiter)
	at := slices.IndexFunc(s.Head, ds.namesPosition)
	switch {
	case len(s.Head) == 0:
		return nil, errNoPosition
	case ds.Header != nil && *ds.Header == 0:
		return newFeatureTable(s, sheet.Row{}, 1)
	case ds.Header != nil:
		if at = slices.IndexFunc(s.Head, func(row sheet.Row) bool { return row.Line == *ds.Header }); at < 0 {
			return nil, fmt.Errorf("header=%d names a line that is blank, or too far down", *ds.Header)
		}
	case at < 0: // the columns may be named by their numbers
		width := sheet.UsualWidth(s.Head)
		at = slices.IndexFunc(s.Head, func(row sheet.Row) bool { return len(row.Cells) == width })
		if slices.ContainsFunc(s.Head[at].Cells, looksLikePosition) {
			return nil, fmt.Errorf("line %d looks like data, and no header above it names a position; "+
				"add header=0, and give the columns' numbers, as in latitude=1&longitude=2", s.Head[at].Line)
		}
	}
	header := s.Head[at]
	if len(s.Head) == at+1 && slices.ContainsFunc(header.Cells, looksLikePosition) {
		return nil, fmt.Errorf("line %d is the only one; if curl sent the file, use --data-binary, as -d drops line ends", header.Line)
	}
	ds.Header = &header.Line
	first := header.Line + 1
	if at+1 < len(s.Head) && !slices.ContainsFunc(s.Head[at+1].Cells, holdsFigure.MatchString) { // a row of units
		first = s.Head[at+1].Line + 1
	}
	return newFeatureTable(s, header, first)
}

func newFeatureTable(s *sheet.Sheet, header sheet.Row, first int) (*featureTable, error) {
	table, err := s.Table(header, first, isComment)
	return &featureTable{Table: table, notes: notesIn(s.Head, header.Line, first)}, err
}

var (
	positionCell = regexp.MustCompile(`(?i)^[-+]?\d+[.,]\d+$|(point|linestring|polygon)[ zm]*\(`)
	holdsFigure  = regexp.MustCompile(`(^|[^\pL^])\d`) // but not that of m3
)

func looksLikePosition(cell string) bool { return positionCell.MatchString(strings.TrimSpace(cell)) }

// isComment passes a name such as #1, which comes with a position.
func isComment(row sheet.Row) bool {
	return strings.HasPrefix(row.Cell(0), "#") && !slices.ContainsFunc(row.Cells[1:], func(cell string) bool {
		return looksLikePosition(cell) || column.KindOf(cell).IsNumber()
	})
}

func (t *featureTable) findColumns(p *featureParams) (err error) {
	if len(t.Columns) > maxProperties {
		return fault.TooLarge.Errorf("the file has %d columns, and the limit is %d", len(t.Columns), maxProperties)
	}
	if t.positionColumns, err = findPosition(t.Table, p); err != nil {
		return err
	}
	if t.id, err = findGiven(t.Table, "id", p.id); err != nil {
		return err
	}
	if t.visibility, err = findGiven(t.Table, "visibility", p.visibility); err != nil {
		return err
	}
	for _, c := range []*sheet.Column{t.id, t.visibility} {
		if c != nil {
			c.Names = true
		}
	}
	if t.time, err = t.FindAll("time", p.Time); err != nil {
		return err
	}
	for _, c := range t.time {
		p.statedOrder = cmp.Or(p.statedOrder, column.OrderIn(t.notes.about(c)))
	}
	if p.zone == nil {
		p.zone, p.zoneDoubt = t.notes.zone(t.time)
	}
	if err := t.findProperties(decimals[p.Decimal]); err != nil {
		return err
	}
	if t.marks == column.Point || t.marks == column.Comma {
		p.Decimal = t.marks.String()
	}
	return nil
}

// findGiven returns the column that a parameter names, or nil if it was left out.
func findGiven(t *sheet.Table, parameter, name string) (c *sheet.Column, err error) {
	if name != "" {
		c, err = t.Find(parameter, name)
	}
	return c, err
}

// complete reads all of a row but its position.
func (t *featureTable) complete(d *draft, row int, cells rowCells) error {
	d.ID, d.Visibility = cells.in(t.id), cells.in(t.visibility)
	for _, c := range t.time {
		if cells.in(c) == "" {
			return t.Errorf(row, c, "the time is missing")
		}
		d.time = strings.TrimSpace(d.time + " " + cells.in(c))
	}
	for _, p := range t.properties {
		value, err := p.value(cells.in(p.Column))
		if err != nil {
			return t.Errorf(row, p.Column, "%w", err)
		}
		d.Properties = d.Properties.Append(p.name, value)
	}
	return nil
}

// geometry returns an empty one if the row has no position of its own.
func (t *featureTable) geometry(row int, cells rowCells) (g geom.Geometry, err error) {
	if t.wkt != nil {
		if g, err = parseWKT(cells.in(t.wkt)); err != nil {
			return g, t.Errorf(row, t.wkt, "%w", err)
		}
		return g, nil
	}
	var position [2]float64
	columns := [2]*sheet.Column{t.longitude, t.latitude}
	for i, c := range columns {
		if position[i], err = parseDegrees(cells.in(c)); err != nil {
			return g, t.Errorf(row, c, "%w", err)
		}
	}
	switch missing := slices.IndexFunc(position[:], math.IsNaN); {
	case math.IsNaN(position[0]) && math.IsNaN(position[1]):
		return g, nil
	case missing >= 0:
		return g, t.Errorf(row, columns[missing], "%w", errHalfPosition)
	}
	point := geom.XY{X: position[0], Y: position[1]}
	if t.above.summedUpBy(cells[0], point) {
		return g, nil
	}
	t.above.add(point)
	if g, err = shape.Point(point.X, point.Y); err != nil {
		return g, fmt.Errorf("line %d: %w", t.Lines[row], err)
	}
	return g, nil
}
