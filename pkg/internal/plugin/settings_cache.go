package plugin

import (
	"regexp"
	"strconv"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table"
)

// cacheJSON is the part of jsonData that bounds what is kept of users' tables.
type cacheJSON struct {
	CacheSize loose.String `json:"cacheSize"`
}

var (
	byteSize  = regexp.MustCompile(`^(\d{1,12}(?:\.\d+)?) *(?:([kmg])i?b?)?$`)
	byteUnits = map[string]float64{"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "": 1 << 20}
)

// openCache returns the data source's share of the process's cache or, if it sets a size, a cache of its own.
func openCache(jsonData []byte) (*table.Cache, error) {
	const mostBytes = 1 << 40
	var given cacheJSON
	if err := loose.Decode(jsonData, &given); err != nil {
		return nil, err
	}
	text := strings.ToLower(trim(given.CacheSize))
	switch text {
	case "":
		return table.SharedCache(), nil
	case "off":
		return nil, nil
	}
	if parts := byteSize.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.ParseFloat(parts[1], 64)
		// Nobody means a million MiB, so such a number is bytes.
		if parts[2] == "" && count >= 1<<20 {
			count /= 1 << 20
		}
		if size := count * byteUnits[parts[2]]; size < mostBytes {
			return table.NewCache(int(size)), nil
		}
	}
	return nil, fault.Invalid.Errorf("cacheSize: %.40q is not a size such as 256MiB or 2GiB, or off", given.CacheSize)
}
