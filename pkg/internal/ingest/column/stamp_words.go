package column

import "strings"

// zoneHours holds abbreviations that have one usual meaning. CST, IST and BST have several.
var zoneHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// months holds the names in English, German, Dutch, French and Spanish.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"jan january januar jän jänner januari janv janvier ene enero",
		"feb february februar februari févr février febrero",
		"mar march mär märz mrz mrt maart mars marzo",
		"apr april avr avril abr abril",
		"may mai mei mayo",
		"jun june juni juin junio",
		"jul july juli juil juillet julio",
		"aug august augustus août ago agosto",
		"sep sept september septembre septiembre",
		"oct october okt oktober octobre octubre",
		"nov november novembre noviembre",
		"dec december dez dezember déc décembre dic diciembre",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
}()

// fillers are words that add nothing to a date.
var fillers = wordSet(`t at de uhr st nd rd th 年 月 日 년 월 일
	mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
