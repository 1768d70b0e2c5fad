package column

import (
	"regexp"
	"slices"
	"strings"
)

// units are those that sensors commonly report. A list, and not any word, since
// "3 pumps" and "12B" are no readings.
var units = wordSet(`
	°C °F ºC ºF ℃ ℉ degC degF ° deg % %RH %rH ppm ppb µg/m³ μg/m³ ug/m3 mg/l mg/L
	W kW MW Wh kWh MWh VA kVA var kvar kvarh V mV kV mA Hz J kJ MJ GJ W/m² W/m2
	Pa hPa kPa MPa bar mbar psi inHg mmHg lx lux dB dBA dBm rpm
	mm cm km m/s km/h mph kn m³ m3 m³/h m3/h l/s l/min l/h L/s L/min gal kg lb ms`)

// IsUnit reports whether text is a well-known unit of measurement.
func IsUnit(text string) bool { return units[text] }

// letterUnits count only after a number and a space: "Phase A" and "14A" have none.
var letterUnits = wordSet(`C F K A m s h g l L`)

// followsNumber reports whether the rest of a cell is a unit.
func followsNumber(rest string) bool {
	unit := strings.TrimSpace(rest)
	return units[unit] || unit != rest && letterUnits[unit]
}

// splitUnit matches kWh or hPa after a tool has spaced out a header's words. Its end is another unit.
var splitUnit = regexp.MustCompile(`\b[kKmMGhH] (Wh?|VA?|J|Pa)\b`)

var headerParts = regexp.MustCompile(`[^\s,()（）\[\]]+`)

// UnitIn returns the unit that follows the name in a header such as
// "Temp (°C)" or "Power, kW", or stands in one of the cells below it; or nothing.
func UnitIn(header string, below ...string) string {
	for i, part := range headerParts.FindAllString(header+" "+strings.Join(below, " "), -1) {
		if i > 0 && IsUnit(part) && !splitUnit.MatchString(header) {
			return part
		}
	}
	// "Temp 2 m" is not in metres.
	if metresInHeader.MatchString(header) || slices.ContainsFunc(below, func(cell string) bool { return strings.Trim(cell, "[]() ") == "m" }) {
		return "m"
	}
	return ""
}

var metresInHeader = regexp.MustCompile(`(\(m\)|\[m\]|, ?m)$`)

// GrafanaUnit returns the unit that Grafana shows as a file's. Its own m is minutes.
func GrafanaUnit(unit string) string {
	if unit == "m" {
		return "lengthm"
	}
	return unit
}
