package plugin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table"
)

// settings are a data source's, checked and with their defaults.
type settings struct {
	connection         cassandra.Config
	scope              cassandra.Scope
	maxRows, maxSeries int
	cache              *table.Cache // nil if it is off

	storeSettings

	access access
	names  settingNames
}

func readSettings(ctx context.Context, instance backend.DataSourceInstanceSettings) (settings, error) {
	var s settings
	var err error
	if len(instance.JSONData) == 0 {
		instance.JSONData = []byte("{}")
	}
	s.names = checkNames(instance)
	instance.JSONData, instance.DecryptedSecureJSONData, err = legacy.Settings(instance.JSONData, instance.DecryptedSecureJSONData)
	if err == nil {
		s.connection, err = readConnection(ctx, instance)
	}
	if err == nil {
		err = cmp.Or(s.readStore(instance.JSONData), s.readLimits(instance.JSONData), s.access.read(instance.JSONData))
	}
	if err == nil {
		s.cache, err = openCache(instance.JSONData)
	}
	if err != nil {
		return s, fmt.Errorf("the data source's settings: %w%s", err, fieldsOnScreen(err.Error()))
	}
	if s.layout == mostLayout {
		s.scope.MOST = s.storeKeyspace
	}
	return s, nil
}

// limitsJSON is the part of jsonData that bounds what a query may read.
type limitsJSON struct {
	MaxRows          loose.Int     `json:"maxRows"`
	MaxSeries        loose.Int     `json:"maxSeries"`
	Keyspace         loose.String  `json:"keyspace"`
	AllowedKeyspaces loose.Strings `json:"allowedKeyspaces"`
}

func (s *settings) readLimits(jsonData []byte) error {
	given := limitsJSON{MaxRows: 1_000_000, MaxSeries: 2000}
	if err := loose.Decode(jsonData, &given); err != nil {
		return err
	}
	if given.MaxRows < 1 || given.MaxSeries < 1 {
		return fault.Invalid.Errorf("maxRows and maxSeries are at least 1")
	}
	s.maxRows, s.maxSeries = int(given.MaxRows), int(given.MaxSeries)
	s.scope.Default, s.scope.Allowed = trim(given.Keyspace), splitNames(given.AllowedKeyspaces...)
	return nil
}

func trim(text loose.String) string { return strings.TrimSpace(string(text)) }

var nameInList = regexp.MustCompile(`[^,;\s]+`)

// splitNames reads lists as people type them: with commas, semicolons or spaces.
func splitNames(lists ...string) []string {
	return nameInList.FindAllString(strings.Join(lists, ","), -1)
}
