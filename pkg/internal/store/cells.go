package store

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
)

// A datapoint's row has a cell of JSON for each field, so that changes to different
// fields never undo each other. These cells lie beside them.
const (
	// nameCell is the name that it was created with, where that is not its key.
	nameCell    = "name"
	renamedCell = ".renamed"
	// A rename first reserves its name in these, with its stamp.
	reservesCell, reservedAtCell = ".reserves", ".reservedAt"
	// initialCell holds the fields that the creating write gave it. Any saved field overrides them, whichever came first.
	initialCell = ".initial"

	// Each of these holds the stamp of the last such change, and is saved before the change begins.
	deletedCell    = ".deleted"
	lengthenedCell = ".lengthened"
	droppedCell    = ".dropped"
	// settledCell holds the stamp up to which those changes have been finished.
	settledCell = ".settled"
)

// stored is what the store knows of a datapoint beside its fields.
type stored struct {
	// key stands for it in every table. No key is used twice, and a rename keeps it.
	key              string
	renamed, dropped bool
	// reserves is the name that a rename is about to give it, while reservation is open.
	reserves    string
	reservation mark
	// unsettled is the stamp of its last delete, drop or longer retention, or 0 once that is settled.
	unsettled  cassandra.Stamp
	lengthened bool   // a longer retention is among the unsettled changes
	hash       uint64 // of its cells
}

// cells is the fields column of one row. It is decoded only on request, since most rows are as they were.
type cells struct {
	info gocql.TypeInfo
	raw  []byte
}

// UnmarshalCQL implements gocql.Unmarshaler.
func (c *cells) UnmarshalCQL(info gocql.TypeInfo, raw []byte) error {
	c.info, c.raw = info, raw
	return nil
}

var cellSeed = maphash.MakeSeed()

func (c *cells) hash() uint64 { return maphash.Bytes(cellSeed, c.raw) }

// decode fills in a datapoint or zone, and returns all the cells.
func (c *cells) decode(entry any) (all map[string]string, err error) {
	if err := gocql.Unmarshal(c.info, c.raw, &all); err != nil {
		return nil, err
	}
	fields := Patch{}
	if err := json.Unmarshal([]byte(cmp.Or(all[initialCell], "{}")), &fields); err != nil {
		return nil, err
	}
	for name, value := range all {
		if !strings.HasPrefix(name, ".") {
			fields[name] = json.RawMessage(value)
		}
	}
	if name, renamed := all[renamedCell]; renamed {
		fields[nameCell] = json.RawMessage(name)
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return all, json.Unmarshal(text, entry)
}

func (c *cells) zone(name string) (*Zone, error) {
	zone := &Zone{Name: name}
	_, err := c.decode(zone)
	return zone, err
}

func (c *cells) datapoint(key string) (*Datapoint, error) {
	d := &Datapoint{Name: key}
	all, err := c.decode(d)
	stamp := func(cell string) cassandra.Stamp {
		micros, _ := strconv.ParseInt(all[cell], 10, 64) // 0 for none
		return cassandra.Stamp(micros)
	}
	d.stored = stored{
		key: key, renamed: all[renamedCell] != "", dropped: all[droppedCell] != "",
		lengthened: stamp(lengthenedCell) > stamp(settledCell), hash: c.hash(),
	}
	if last := max(stamp(deletedCell), stamp(lengthenedCell), stamp(droppedCell)); last > stamp(settledCell) {
		d.unsettled = last
	}
	if err == nil && all[reservesCell] != "" {
		d.reservation, err = openMark(stamp(reservedAtCell)), json.Unmarshal([]byte(all[reservesCell]), &d.reserves)
	}
	return d, err
}

// cellOf spells a value of our own, which cannot fail.
func cellOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
