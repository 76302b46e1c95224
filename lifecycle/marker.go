package lifecycle

import (
	"strings"
	"time"
)

// A marker is the line that ends each of the reaper's comments. It is a stored
// format: every later release must read what this one writes.
type marker struct {
	step    Action
	promise promise
	head    string
	name    string // of a reminder
}

// A promise is what a notice told its readers: the time to the next step and
// to closing. Zero promises nothing.
type promise struct{ wait, close Wait }

const (
	markerOpen  = "<!-- reaper:v1 "
	markerClose = "-->"
	headLength  = 12
)

// parseMarker returns nil for any other line. Keys and values that it does not
// understand promise nothing.
func parseMarker(line string) *marker {
	inner, opens := strings.CutPrefix(strings.TrimSpace(line), markerOpen)
	inner, rest, closes := strings.Cut(inner, markerClose)
	if !opens || !closes || rest != "" {
		return nil
	}
	var m marker
	for field := range strings.FieldsSeq(strings.ToLower(inner)) {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "step":
			m.step = Action(strings.Clone(value))
		case "wait":
			m.promise.wait, _ = ParseWait(value)
		case "close":
			m.promise.close, _ = ParseWait(value)
		case "name":
			m.name = strings.Clone(value)
		case "head":
			m.head = strings.Clone(value)
		}
	}
	return &m
}

func (m marker) String() string {
	line := markerOpen + "step=" + string(m.step)
	if m.name != "" {
		line += " name=" + m.name
	}
	if m.promise.wait != 0 {
		line += " wait=" + m.promise.wait.String()
	}
	if m.promise.close != 0 {
		line += " close=" + m.promise.close.String()
	}
	if m.head != "" {
		line += " head=" + m.head
	}
	return line + " " + markerClose
}

// longest returns the longer of the two waits.
func (p promise) longest() Wait { return max(p.wait, p.close) }

// closingDay returns the day before which a notice of that time rules out a close; zero if it names none.
func (p promise) closingDay(noticed time.Time) time.Time {
	if p.longest() == 0 || p.longest() == Never {
		return time.Time{}
	}
	return p.longest().from(noticed)
}
