package loose

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and slim containers have no zone database.

	"zerorow/pkg/internal/fault"
)

var utcOffset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?$`)

// ParseTimezone reads an IANA zone name or an offset such as +01:00. Empty text is UTC.
func ParseTimezone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "utc") {
		return time.UTC, nil
	}
	if parts := utcOffset.FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone(name, hours*3600+minutes*60), nil
	}
	// "Local" would make an answer depend on which server gave it.
	if zone, err := time.LoadLocation(name); err == nil && name != "Local" {
		return zone, nil
	}
	return nil, fault.Invalid.Errorf("unknown timezone %q: use a name such as Europe/Vienna or an offset such as +01:00", name)
}
