package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	isoDay    = regexp.MustCompile(`^\s*(?:19[7-9]|[2-9]\d\d)\d-\d\d-\d\d(?:[T ]\d|\s*$)`)
	isoT      = regexp.MustCompile(`^(\d{4}(?:-\d\d){0,2})t(\d\d:\d\d[\d:.]*(?:z|[-+]\d\d:?\d\d)?)$`)
	zoneAlone = regexp.MustCompile(`^([^:]*\d) *((?:utc?|gmt|z|[ecmp][sd]t)\b)`)
	// timeOfDay finds a time with its zone, and any remark in brackets.
	timeOfDay = regexp.MustCompile(`\b(\d\d?):(\d\d?)(?::(\d\d?)(?:\.\d+)?)? *([ap]m)? *` +
		`(?:utc?|gmt|z|([ecmp][sd]t))? *(?:([-+])(\d\d?):?(\d\d)?\b)?|\(.*\)`)
	// dayParts finds one to three numbers, and the name of a month before, among or after them.
	dayParts  = regexp.MustCompile(`^[a-z\W]*\d+(?:[ ,./-]*(?:\d+|(?:` + monthName.String() + `)[a-z]*))*[ ,.]*$`)
	monthName = regexp.MustCompile(strings.Join(months, "|"))
	digits    = regexp.MustCompile(`\d+`)

	months  = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	usZones = map[string]int{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
)

func integer(digits string) int {
	n, _ := strconv.Atoi(digits) // none is zero, and too many are the largest number
	return n
}

// scriptDate reads a date as JavaScript's `new Date` does, and returns zero for any other text.
// So 01/02/2024 is in January. Without a zone the time is UTC, as on GitHub's runners.
func scriptDate(text string) time.Time {
	text = isoT.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1 $2")
	text = zoneAlone.ReplaceAllString(text, "$1 0:00 $2")
	clock, ok := sinceMidnight(append(timeOfDay.FindStringSubmatch(text), make([]string, 9)...))
	text = timeOfDay.ReplaceAllString(text, " ")
	n := mapped(digits.FindAllString(text, -1), integer)
	if !ok || !dayParts.MatchString(text) || len(n) > 3 {
		return time.Time{}
	}
	n = append(n, 1, 1)
	year, month, day := n[0], n[1], n[2]
	switch named, yearFirst := slices.Index(months, monthName.FindString(text))+1, n[0] < 1 || n[0] > 31; {
	case named > 0 && yearFirst:
		month, day = named, n[1]
	case named > 0:
		day, month, year = n[0], named, n[1]
	case !yearFirst:
		month, day, year = n[0], n[1], n[2]
	}
	if year < 100 {
		year = 1950 + (year+50)%100
	}
	if year > 9000 || month < 1 || month > 12 || day < 1 || day > 31 {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Add(clock)
}

// sinceMidnight reads the groups of timeOfDay, in UTC. Empty ones are zero.
func sinceMidnight(found []string) (_ time.Duration, valid bool) {
	hour, minute, second, half := integer(found[1]), integer(found[2]), integer(found[3]), found[4]
	valid = hour <= 24 && minute < 60 && second < 60 && (half == "" || hour <= 12)
	if half != "" {
		hour = hour%12 + map[string]int{"pm": 12}[half]
	}
	offset := cmp.Or(integer(found[6]+"1")*(integer(found[7])*60+integer(found[8])), usZones[found[5]]*60)
	return time.Duration((hour*60+minute-offset)*60+second) * time.Second, valid
}

// isoDate is for the lock bots, which took only the forms of ISO 8601, from 1970 on.
func isoDate(text string) time.Time {
	if !isoDay.MatchString(text) {
		return time.Time{}
	}
	return scriptDate(text)
}
