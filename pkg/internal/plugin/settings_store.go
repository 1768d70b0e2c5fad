package plugin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

const (
	sharedLayout = "shared"
	mostLayout   = "most"
)

// storeSettings say where the store lies, and how it is kept.
type storeSettings struct {
	storeKeyspace string
	layout        string
	layoutZone    *time.Location
	replication   map[string]int
	packAfter     time.Duration
	newDatapoints store.Templates
}

var keyspaceName = regexp.MustCompile(`^\w{1,48}$`)

// storeJSON is the store's part of jsonData.
type storeJSON struct {
	StoreKeyspace  loose.String         `json:"storeKeyspace"`
	Layout         string               `json:"layout"`
	LayoutTimezone loose.String         `json:"layoutTimezone"`
	Replication    map[string]loose.Int `json:"replication"`
	PackAfter      loose.String         `json:"packAfter"`
	NewDatapoints  []store.Patch        `json:"newDatapoints"`
}

func (s *settings) readStore(jsonData []byte) error {
	var given storeJSON
	err := loose.Decode(jsonData, &given)
	if err != nil {
		return err
	}
	if s.storeKeyspace = cmp.Or(trim(given.StoreKeyspace), "zerorow"); !keyspaceName.MatchString(s.storeKeyspace) {
		return fault.Invalid.Errorf("storeKeyspace %q is not a name of up to 48 letters, digits and _", s.storeKeyspace)
	}
	switch s.layout = cmp.Or(given.Layout, sharedLayout); s.layout {
	case sharedLayout:
		s.scope.Store = s.storeKeyspace
	case mostLayout:
	default:
		return fault.Invalid.Errorf("unknown layout %q: use shared or most", s.layout)
	}
	if s.layoutZone, err = loose.ParseTimezone(trim(given.LayoutTimezone)); err != nil {
		return fmt.Errorf("layoutTimezone: %w", err)
	}
	s.replication = map[string]int{}
	for datacenter, copies := range given.Replication {
		if s.replication[datacenter] = int(copies); copies < 1 {
			return fault.Invalid.Errorf("replication: data centre %q needs at least one copy", datacenter)
		}
	}
	if s.newDatapoints, err = store.ParseTemplates(given.NewDatapoints); err != nil {
		return fmt.Errorf("newDatapoints: %w", err)
	}
	if s.layout == mostLayout && len(s.newDatapoints) > 0 {
		return fault.Invalid.Errorf("a MOST keyspace has no place for the fields in newDatapoints")
	}
	s.packAfter, err = parsePackAfter(trim(given.PackAfter))
	return err
}

func parsePackAfter(text string) (time.Duration, error) {
	// YAML 1.1 reads a bare off as false.
	if text == "off" || text == "false" {
		return series.Forever, nil
	}
	quiet, err := loose.ParseDuration(cmp.Or(text, "1m"))
	if err != nil {
		return 0, fmt.Errorf("packAfter: %w, or off", err)
	}
	return time.Duration(quiet), nil
}

func (d *DataSource) openStore(client *cassandra.Client) {
	s := &d.settings
	d.keyspace = schema.New(client, s.storeKeyspace, s.replication, slices.Concat(store.Tables, geo.Tables))
	if s.layout == mostLayout {
		d.engine.Store = store.NewMOST(client, d.keyspace, s.layoutZone)
	} else {
		d.engine.Store = store.New(client, d.keyspace, s.packAfter, s.newDatapoints)
		d.engine.Features = geo.New(client, d.keyspace)
	}
}
