package plugin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

// call is one request to a route.
type call struct {
	ctx     context.Context
	request *http.Request
	writer  http.ResponseWriter
	params  url.Values
	user    *backend.User // nil for none
	caller  store.Caller

	timeout time.Duration // of a read, or of a wait for memory
}

// required returns a parameter that must be given once.
func (c *call) required(name string) (string, error) {
	if values := c.params[name]; len(values) != 1 || values[0] == "" {
		return "", fault.Invalid.Errorf("give the parameter %s, once", name)
	}
	return c.params.Get(name), nil
}

// only refuses other parameters. A misspelt one would widen an export or a deletion, and an ignored dryRun would make a real change.
func (c *call) only(known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(c.params)) {
		if !slices.Contains(known, name) {
			return fault.Invalid.Errorf("unknown parameter %.40q; this route takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}

// nameAlone returns what to delete whole. A range or a filter beside it shows that less was meant.
func (c *call) nameAlone() (string, error) {
	if err := c.only("name"); err != nil {
		return "", err
	}
	return c.required("name")
}

// flag returns a parameter that is true or false. A bare name, as in ?dryRun, is true.
func (c *call) flag(name string) (bool, error) {
	if !c.params.Has(name) {
		return false, nil
	}
	set, err := strconv.ParseBool(cmp.Or(c.params.Get(name), "true"))
	if err != nil {
		return false, fault.Invalid.Errorf("%s is true or false, not %.40q", name, c.params.Get(name))
	}
	return set, nil
}

// forceAlone returns the parameter force, for a route that takes no other.
func (c *call) forceAlone() (bool, error) {
	force, err := c.flag("force")
	return force, cmp.Or(c.only("force"), err)
}

// limit returns the parameter limit, or byDefault.
func (c *call) limit(byDefault int) (int, error) {
	text := c.params.Get("limit")
	if text == "" {
		return byDefault, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 {
		return 0, fault.Invalid.Errorf("limit is a whole number above 0, not %.40q", text)
	}
	return limit, nil
}

// timeRange returns from and to with both included. One that is left out is open.
func (c *call) timeRange() (series.Range, error) {
	from, err := c.time("from", series.MinTime)
	if err != nil {
		return series.Range{}, err
	}
	to, err := c.time("to", series.MaxTime)
	if err == nil && to < from {
		err = fault.Invalid.Errorf("to lies before from")
	}
	return series.Range{From: from, To: series.Shift(to, 1)}, err
}

func (c *call) time(name string, byDefault int64) (int64, error) {
	text := c.params.Get(name)
	if text == "" {
		return byDefault, nil
	}
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil {
		return series.Time(time.UnixMilli(millis)), nil
	}
	t, ok := calendar.ParseISO(text)
	if space := strings.LastIndexByte(text, ' '); !ok && space >= 0 {
		// The + of an offset arrives as a space unless it was encoded.
		t, ok = calendar.ParseISO(text[:space] + "+" + text[space+1:])
	}
	if !ok {
		return 0, fault.Invalid.Errorf("%s is a time such as 2025-01-31T23:30:00Z, or epoch milliseconds, not %.40q", name, text)
	}
	return series.Time(t), nil
}
