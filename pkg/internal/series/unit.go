package series

import "strings"

// timesHours gives the unit of a value times hours: by Grafana's ids, and by the
// symbols that files bring.
var timesHours = map[string]string{
	"watt": "watth", "kwatt": "kwatth", "megwatt": "mwatth", "Wm2": "Wh/m²",
	"amp": "amph", "kamp": "kamph", "mamp": "mamph",
	"litreh": "litre", "velocitykmh": "lengthkm", "velocitymph": "lengthmi",
	"W": "Wh", "kW": "kWh", "MW": "MWh", "W/m²": "Wh/m²", "W/m2": "Wh/m2",
	"VA": "VAh", "kVA": "kVAh", "var": "varh", "kvar": "kvarh", "A": "Ah", "mA": "mAh",
}

// Unit returns the unit of the result, given that of the readings. It is empty for none.
func (a Aggregate) Unit(of string) string {
	switch a.Name {
	case count, rate, majority, starts:
		return ""
	case duration:
		return "s"
	case timeOfMin, timeOfMax:
		return "dateTimeAsIso"
	case integral:
		if amount, perHour := strings.CutSuffix(of, "/h"); perHour {
			return amount
		}
		return timesHours[of]
	}
	return of
}
