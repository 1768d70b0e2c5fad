package plugin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const (
	sharedLayout = "shared"
	mostLayout   = "most"
)

// settings are a data source's, checked and with their defaults.
type settings struct {
	connection         cassandra.Config
	scope              cassandra.Scope
	maxRows, maxSeries int

	storeKeyspace string
	layout        string
	layoutZone    *time.Location
	replication   map[string]int
	packAfter     time.Duration

	access access
}

func readSettings(ctx context.Context, instance backend.DataSourceInstanceSettings) (settings, error) {
	var s settings
	var err error
	if len(instance.JSONData) == 0 {
		instance.JSONData = []byte("{}")
	}
	instance.JSONData, instance.DecryptedSecureJSONData, err = legacy.Settings(instance.JSONData, instance.DecryptedSecureJSONData)
	if err == nil {
		s.connection, err = readConnection(ctx, instance)
	}
	if err == nil {
		err = cmp.Or(s.readStore(instance.JSONData), s.readLimits(instance.JSONData), s.access.read(instance.JSONData))
	}
	if err != nil {
		return s, fmt.Errorf("the data source's settings: %w", err)
	}
	return s, nil
}

var keyspaceName = regexp.MustCompile(`^\w{1,48}$`)

func (s *settings) readStore(jsonData []byte) error {
	var given struct {
		StoreKeyspace  loose.String         `json:"storeKeyspace"`
		Layout         string               `json:"layout"`
		LayoutTimezone loose.String         `json:"layoutTimezone"`
		Replication    map[string]loose.Int `json:"replication"`
		PackAfter      loose.String         `json:"packAfter"`
	}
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

func (s *settings) readLimits(jsonData []byte) error {
	given := struct {
		MaxRows         loose.Int     `json:"maxRows"`
		MaxSeries       loose.Int     `json:"maxSeries"`
		Keyspace        loose.String  `json:"keyspace"`
		AllowedKeyspace loose.Strings `json:"allowedKeyspaces"`
	}{MaxRows: 1_000_000, MaxSeries: 2000}
	if err := loose.Decode(jsonData, &given); err != nil {
		return err
	}
	if given.MaxRows < 1 || given.MaxSeries < 1 {
		return fault.Invalid.Errorf("maxRows and maxSeries are at least 1")
	}
	s.maxRows, s.maxSeries = int(given.MaxRows), int(given.MaxSeries)
	s.scope.Default, s.scope.Allowed = trim(given.Keyspace), splitNames(given.AllowedKeyspace...)
	return nil
}

func trim(text loose.String) string { return strings.TrimSpace(string(text)) }

var nameInList = regexp.MustCompile(`[^,;\s]+`)

// splitNames reads lists as people type them: with commas, semicolons or spaces.
func splitNames(lists ...string) []string {
	return nameInList.FindAllString(strings.Join(lists, ","), -1)
}
