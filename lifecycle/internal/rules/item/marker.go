package item

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
)

// A Marker is the line that ends each of the reaper's comments. It is a stored
// format: every later release must read what this one writes.
type Marker struct {
	Step    Action
	Promise Promise
	Head    string
	Label   string // of a mark, where that is not the usual one
	Name    string // of a reminder
	Ways    Ways
	Hides   string // the earlier comments that a reminder's step hides, by how far back they are; see [Marker.Hid]
}

// A Promise is what a notice told its readers: the time to the next step and
// to closing. Zero promises nothing.
type Promise struct{ Wait, Close when.Wait }

const (
	markerOpen  = "<!-- reaper:v1 "
	markerClose = "-->"
	headLength  = 12
)

// ParseMarker returns nil for any other line. Keys and values that it does not
// understand promise nothing.
func ParseMarker(line string) *Marker {
	inner, opens := strings.CutPrefix(strings.TrimSpace(line), markerOpen)
	inner, rest, closes := strings.Cut(inner, markerClose)
	if !opens || !closes || rest != "" {
		return nil
	}
	m := Marker{Step: None}
	for field := range strings.FieldsSeq(strings.ToLower(inner)) {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "step":
			m.Step = cmp.Or(Action(strings.Clone(value)), None)
		case "wait":
			m.Promise.Wait, _ = when.ParseWait(value)
		case "close":
			m.Promise.Close, _ = when.ParseWait(value)
		case "name":
			m.Name = strings.Clone(value)
		case "label":
			m.Label, _ = url.QueryUnescape(strings.Clone(value))
		case "head":
			m.Head = strings.Clone(value)
		case "hides":
			m.Hides = strings.Clone(value)
		default:
			m.Ways.read(key, value)
		}
	}
	return &m
}

func (m Marker) String() string {
	line := markerOpen + "step=" + string(m.Step)
	if m.Name != "" {
		line += " name=" + m.Name
	}
	if m.Promise.Wait != 0 {
		line += " wait=" + m.Promise.Wait.String()
	}
	if m.Promise.Close != 0 {
		line += " close=" + m.Promise.Close.String()
	}
	if m.Label != "" {
		line += " label=" + url.QueryEscape(m.Label)
	}
	if m.Head != "" {
		line += " head=" + m.Head
	}
	if m.Hides != "" {
		line += " hides=" + m.Hides
	}
	return line + m.Ways.String() + " " + markerClose
}

// Hide records that the step hides an earlier comment of its reminder. The one just before is 1 back.
func (m *Marker) Hide(back int) {
	m.Hides = strings.TrimPrefix(m.Hides+","+strconv.Itoa(back), ",")
}

// Hid reports whether the step hides the comment that far back.
func (m *Marker) Hid(back int) bool {
	return slices.Contains(strings.Split(m.Hides, ","), strconv.Itoa(back))
}

// Longest returns the longer of the two waits.
func (p Promise) Longest() when.Wait { return max(p.Wait, p.Close) }

// ClosingDay returns the day before which a notice of that time rules out a close; zero if it names none.
func (p Promise) ClosingDay(noticed time.Time) time.Time {
	if p.Longest() == 0 || p.Longest() == when.Never {
		return time.Time{}
	}
	return when.End(noticed, p.Longest())
}
