package ingest

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// propertyColumn is a column that gives each feature a property.
type propertyColumn struct {
	*sheet.Column
	name     string
	booleans bool
	numbers  *column.NumberFormat // nil unless most of its cells are numbers
}

func (t *featureTable) findProperties(decimal column.Mark) error {
	named := map[string]*sheet.Column{}
	for i := range t.Columns {
		c := &t.Columns[i]
		n := c.Numbers()
		if t.holdsPosition(c) || c.Header == "" && *n == (column.Numbers{}) {
			continue
		}
		p := propertyColumn{Column: c, name: cmp.Or(c.Header, t.Name(c)), booleans: n.Texts+n.Count == 0}
		if twin := named[p.name]; twin != nil {
			return fmt.Errorf("%s and %s have the same header; rename one", twin, c)
		}
		if named[p.name] = c; n.Count > n.Texts && !c.Names {
			format, err := t.NumberFormat(c, decimal)
			if err != nil && t.mark == 0 {
				return err
			} else if err != nil {
				format.Decimal = t.mark
			}
			if format.Decimal != column.Either {
				t.marks |= format.Decimal
			}
			p.numbers = &column.NumberFormat{Decimal: format.Decimal} // without a unit: 14A is a bus route
		}
		t.properties = append(t.properties, p)
	}
	return nil
}

// code matches what only looks like a number, such as a postcode or a telephone number.
var code = regexp.MustCompile(`^(0\d|\+\d+ )`)

func (p propertyColumn) value(cell string) (value any, err error) {
	isTrue := strings.EqualFold(cell, "true")
	switch {
	case cell == "":
		return nil, nil
	case p.booleans && (isTrue || strings.EqualFold(cell, "false")):
		return isTrue, nil
	case p.numbers == nil, code.MatchString(cell):
		return cell, nil
	}
	number, err := p.numbers.Parse(cell)
	switch {
	case err != nil:
		// A number with the other decimal mark casts doubt on the whole column.
		if _, eitherErr := (column.NumberFormat{Decimal: column.Either}).Parse(cell); eitherErr == nil {
			return nil, err
		}
		return cell, nil
	case losesDigits(cell, number):
		return cell, nil
	case math.IsNaN(number):
		return nil, nil
	}
	return number, nil
}
