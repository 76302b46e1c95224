package result

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Words returns a comment of the reaper's as its readers see it, without the marker.
func Words(body string) string {
	if last := strings.LastIndexByte(body, '\n') + 1; item.ParseMarker(body[last:]) != nil {
		return strings.TrimSpace(body[:last])
	}
	return body
}
