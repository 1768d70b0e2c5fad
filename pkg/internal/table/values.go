package table

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// A value is a column, or a path into one.
type value struct {
	column *meta.Column
	name   string   // as the user wrote it
	paths  []string // for gjson, to try in turn; none for a whole column
	named  bool     // it stands for the column's name in names
}

// parseValue takes a column of exactly that name, or else the longest that the name starts with.
func (m *mapping) parseValue(specKey, name string) (value, error) {
	if c := m.Find(name); c != nil {
		return value{column: c, name: name}, nil
	}
	if column, isName := strings.CutSuffix(name, nameSuffix); isName && m.names[column] != nil {
		return value{column: m.Find(column), name: name, named: true}, nil
	}
	for dot := strings.LastIndex(name, "."); dot > 0; dot = strings.LastIndex(name[:dot], ".") {
		c, path := m.Find(name[:dot]), name[dot+1:]
		if c == nil {
			continue
		}
		if !c.Codec.IsText() && !c.IsComposite() {
			return value{}, fault.Invalid.Errorf("%s: %s: column %s is a %s, and a path leads only into JSON text, a map or a user type", specKey, name, c.Name, c.Type)
		}
		// A map's key may hold dots itself, as cpu.load does.
		nested := strings.Join(slice.Map(strings.Split(path, "."), gjson.Escape), ".")
		return value{column: c, name: name, paths: slices.Compact([]string{nested, gjson.Escape(path)})}, nil
	}
	_, err := m.Need(specKey, name)
	return value{}, err
}

// Cell is one value of one row.
type Cell struct {
	Type  *cassandra.Type
	Value cassandra.Raw
}

// IsNull reports whether the cell has no value.
func (c Cell) IsNull() bool { return c.Type.IsNull(c.Value) }

// Number returns a number, a boolean or text that holds a number, and NaN for anything else.
func (c Cell) Number() float64 { return meta.Number(c.Type, c.Value) }

// Text spells the value. Null is empty.
func (c Cell) Text() string { return c.Type.Text(c.Value) }

var (
	textType    = cassandra.ParseType("text")
	doubleType  = cassandra.ParseType("double")
	booleanType = cassandra.ParseType("boolean")
)

// follow returns what the path leads to in its column's cell. It is false for text that is not JSON.
func (v *value) follow(whole Cell) (part Cell, isJSON bool) {
	document := whole.Text()
	if !gjson.Valid(document) {
		return Cell{Type: textType}, document == ""
	}
	var found gjson.Result
	for _, path := range v.paths {
		if found = gjson.Get(document, path); found.Exists() {
			break
		}
	}
	switch found.Type {
	case gjson.Null:
		return Cell{Type: textType}, true
	case gjson.Number:
		if math.Abs(found.Num) >= 1<<53 && !strings.ContainsAny(found.Raw, ".eE") { // an id, whose last digits a double would lose
			return Cell{textType, []byte(found.Raw)}, true
		}
		return Cell{doubleType, binary.BigEndian.AppendUint64(nil, math.Float64bits(found.Num))}, true
	case gjson.True:
		return Cell{booleanType, []byte{1}}, true
	case gjson.False:
		return Cell{booleanType, []byte{0}}, true
	default:
		return Cell{textType, []byte(found.String())}, true
	}
}

// A dictionary gives each text a code, so that texts travel as numbers. It is safe for concurrent use.
type dictionary struct {
	mu         sync.Mutex
	texts      []string
	codes      map[string]float64
	unreserved int // bytes
}

func newDictionary() *dictionary { return &dictionary{texts: []string{}, codes: map[string]float64{}} }

func (d *dictionary) code(text string) float64 {
	const overhead = 96
	d.mu.Lock()
	defer d.mu.Unlock()
	code, known := d.codes[text]
	if !known {
		code = float64(len(d.texts))
		d.codes[text], d.texts = code, append(d.texts, text)
		d.unreserved += len(text) + overhead
	}
	return code
}

func (d *dictionary) all() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clip(d.texts)
}

// reserve accounts for the texts that were added since its last call.
func (d *dictionary) reserve(ctx context.Context) error {
	d.mu.Lock()
	bytes := d.unreserved
	d.unreserved = 0
	d.mu.Unlock()
	return budget.Reserve(ctx, bytes)
}
