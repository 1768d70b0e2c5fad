package query

import (
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// List asks for the values of a dashboard variable.
type List struct{ Of, Tag, Column string }

type listFields struct {
	selectionFields
	Of     string       `json:"of"`
	Tag    loose.String `json:"tag"`
	Column loose.String `json:"column"`
}

func (f *listFields) parse(q *Query) error {
	of, err := oneOf("of", f.Of, "datapoints", "zones", "types", "tagKeys", "tagValues", "layers", "keys")
	switch {
	case err != nil:
		return err
	case of == "tagValues" && f.Tag == "":
		return fault.Invalid.Errorf("a list of tagValues needs tag")
	case of == "keys" && (f.Table == nil || f.Column == ""):
		return fault.Invalid.Errorf("a list of keys needs table and column")
	}
	q.List = &List{of, string(f.Tag), string(f.Column)}
	return f.selectionFields.parse(q)
}
