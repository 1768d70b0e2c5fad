package plugin

import (
	"net/http"

	"zerorow/pkg/internal/fault"
)

// influxCodes are InfluxDB 2's names for the statuses of a write.
var influxCodes = map[int]string{
	http.StatusBadRequest:            "invalid",
	http.StatusForbidden:             "forbidden",
	http.StatusNotFound:              "not found",
	http.StatusRequestEntityTooLarge: "request too large",
	http.StatusUnsupportedMediaType:  "unsupported media type",
	http.StatusInternalServerError:   "internal error",
	http.StatusServiceUnavailable:    "unavailable",
}

// refusal returns the status and the JSON with which a call fails, as its route's clients understand them.
func (d *DataSource) refusal(c *call, failed *failure) (status int, answer any) {
	pattern, status := c.request.Pattern, failed.status()
	fromAgent := pattern == influx1Write || pattern == influx2Write || pattern == prometheusWrite
	// Prometheus and Telegraf's output for InfluxDB 1 drop a batch on any 4xx.
	mayPassLater := d.invalid != nil || failed.kind == fault.Busy || failed.kind == fault.Conflict || failed.kind == fault.Canceled
	if fromAgent && mayPassLater {
		status = http.StatusServiceUnavailable
	}
	if failed.kind == fault.Busy {
		c.writer.Header().Set("Retry-After", "5")
	}
	if pattern == influx2Write {
		return status, map[string]string{"error": failed.message, "code": influxCodes[status], "message": failed.message}
	}
	return status, map[string]string{"error": failed.message}
}
