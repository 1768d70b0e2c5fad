package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

var (
	ownKeys = slices.Concat(keysOf[connectionJSON](), keysOf[limitsJSON](), keysOf[storeJSON](), keysOf[access](), keysOf[cacheJSON]())

	ownSecrets = []string{"password", "tlsCACert", "tlsClientCert", "tlsClientKey", "secureSocksProxyPassword"}

	// foreignKeys are what Grafana and its SDK may keep in any data source's jsonData, and then the other Cassandra plugin's.
	foreignKeys = strings.Fields(`
		alertmanagerUid allowAsRecordingRulesTarget authType defaultRegion keepAlive keepCookies manageAlerts
		oauthPassThru pdcInjected profile teamHttpHeaders tlsAuth tlsAuthWithCACert
		timeout useCustomTLS allowInsecureTLS useCertContent certPath rootPath caPath`)
)

// settingNames is what Save & test says of keys that the plugin does not read. They fail no
// other request, since a later Grafana may add keys of its own.
type settingNames struct {
	misspelt error
	unknown  []string // and like none of ours
}

func checkNames(instance backend.DataSourceInstanceSettings) (names settingNames) {
	var jsonData map[string]json.RawMessage
	_ = json.Unmarshal(instance.JSONData, &jsonData) // reading the settings reports what is no object
	for _, key := range slices.Sorted(maps.Keys(jsonData)) {
		if slices.Contains(ownKeys, key) || slices.Contains(foreignKeys, key) {
			continue
		}
		if loose.Nearest(key, ownSecrets) != "" {
			names.misspelt = fault.Invalid.Errorf("%.60q belongs in secureJsonData: in jsonData it has no effect, and Viewers can read it", key)
		} else if err := misspelling(key, ownKeys); err != nil {
			names.misspelt = err
		} else {
			names.unknown = append(names.unknown, key)
		}
	}
	if given := jsonData["authorizations"]; given != nil {
		if err := loose.DecodeStrictly(given, &authorizations{}); err != nil {
			names.misspelt = fmt.Errorf("authorizations: %w", err)
		}
	}
	for key := range instance.DecryptedSecureJSONData {
		names.misspelt = cmp.Or(names.misspelt, misspelling(key, ownSecrets))
	}
	return names
}

func misspelling(key string, known []string) error {
	if meant := loose.Nearest(key, known); meant != "" && meant != key {
		return fault.Invalid.Errorf("%.60q is not a setting: write %s", key, meant)
	}
	return nil
}

func keysOf[T any]() []string { return slices.Sorted(maps.Keys(loose.Fields(reflect.TypeFor[T]()))) }

// fieldLabels are what the settings page calls each setting.
var fieldLabels = map[string]string{
	"hosts": "Contact points", "keyspace": "Default keyspace", "consistency": "Consistency", "localDatacenter": "Local data center",
	"discoverHosts": "Discover nodes", "allowedAuthenticators": "Allowed authenticators", "allowedKeyspaces": "Allowed keyspaces",
	"tlsCACert": "CA certificate", "serverName": "Server name", "tlsClientCert": "Client certificate", "tlsClientKey": "Client key",
	"queryTimeout": "Query timeout", "maxRows": "Row limit", "maxSeries": "Series limit", "cacheSize": "Cache size",
	"storeKeyspace": "Store keyspace", "allowWrites": "Allow writes", "layoutTimezone": "Time zone of months", "packAfter": "Pack after",
	"replication": "Replicate to data center", "newDatapoints": "New datapoints",
	"writeRole": "Least role to write", "deleteRole": "Least role to delete", "authorizations": "Visibility labels",
}

// keyInMessage matches a message's first word, and further on only what cannot be an ordinary word.
var keyInMessage = regexp.MustCompile(`^\w+|\b[a-z]+[A-Z]\w+|\bhosts\b`)

// fieldsOnScreen returns a sentence to follow a message, which points to the fields of the settings that it names.
func fieldsOnScreen(message string) string {
	var labels []string
	for _, key := range keyInMessage.FindAllString(message, -1) {
		if label := fieldLabels[key]; label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if len(labels) == 0 {
		return ""
	}
	return ". On the settings page, see " + strings.Join(labels, " and ")
}
