// Command gpx_zerorow is the back end of the Zero Row data source. Grafana starts it.
package main

import (
	"os"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/datasource"
	"github.com/grafana/grafana-plugin-sdk-go/backend/log"

	"zerorow/pkg/internal/plugin"
)

// maxMessage lets in any file that would fit once gzipped, so that the refusal can say so.
// Past it, the caller gets only the transport's error.
const maxMessage = 65 << 20

func main() {
	options := datasource.ManageOpts{GRPCSettings: backend.GRPCSettings{MaxReceiveMsgSize: maxMessage}}
	if err := datasource.Manage("zerorow-cassandra-datasource", plugin.New, options); err != nil {
		log.DefaultLogger.Error("The plugin stopped", "error", err)
		os.Exit(1)
	}
}
