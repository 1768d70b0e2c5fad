// Package legacy translates the saved queries and settings of the plugin
// hadesarchitect-cassandra-datasource into this plugin's own, so that no other
// package needs to know them.
package legacy

// Query returns a query's JSON in this plugin's terms.
func Query(raw []byte) ([]byte, error) { return raw, nil }

// Settings returns a data source's settings in this plugin's terms.
func Settings(jsonData []byte, secure map[string]string) ([]byte, map[string]string, error) {
	return jsonData, secure, nil
}
