package lifecycle

import (
	"strings"
)

// A marker is the line that ends each of the reaper's comments. It is a stored
// format: every later release must read what this one writes.
type marker struct {
	step    markerStep
	promise promise
	head    string
}

type markerStep string

const (
	stepStale  markerStep = "stale"
	stepRotten markerStep = "rotten"
	stepClose  markerStep = "close"
	stepRevive markerStep = "revive"
	stepReply  markerStep = "reply"
)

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
			m.step = markerStep(strings.Clone(value))
		case "wait":
			m.promise.wait, _ = ParseWait(value)
		case "close":
			m.promise.close, _ = ParseWait(value)
		case "head":
			m.head = strings.Clone(value)
		}
	}
	return &m
}

func (m marker) String() string {
	line := markerOpen + "step=" + string(m.step)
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
