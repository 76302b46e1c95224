package result

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
)

// Failure names the last of a result's errors, and counts the others. It is nil if there are none.
func Failure(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	last := problems[len(problems)-1]
	message := strings.TrimPrefix(last.Target+": "+last.Message, ": ")
	if len(problems) > 1 {
		message += fmt.Sprintf(" (and %d more in the report)", len(problems)-1)
	}
	return errors.New(inert.Line(message))
}
