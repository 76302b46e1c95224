package sweep_test

import (
	"flag"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const day = 24 * time.Hour

var builtin []byte

// quick is how many cases a property has, unless .ci/properties asks for more.
const quick = "200"

func isQuickRun() bool { return flag.Lookup("rapid.checks").Value.String() == quick }

// TestMain seeds the properties. Flags on the command line still override these.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": quick, "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	var err error
	if builtin, err = os.ReadFile("../../../policy.yaml"); err != nil {
		panic(err)
	}
	// It is parsed with every policy, which is quicker without its comments.
	builtin = regexp.MustCompile(`(?m) *#.*$`).ReplaceAll(builtin, nil)

	debug.SetGCPercent(1000) // the heap is tiny, and would be collected all the time
	os.Exit(m.Run())
}

// A tally counts how often a property came to each of its subjects.
type tally map[string]int

// require fails if the histories seldom came to one of the subjects.
func (reached tally) require(t *testing.T, subjects ...string) {
	const enough = 5
	t.Logf("reached %v", reached)
	for _, subject := range subjects {
		if reached[subject] < enough && !t.Failed() {
			t.Errorf("only %d cases came to %q", reached[subject], subject)
		}
	}
}

// check runs a property over random worlds.
func check(t *testing.T, subjects []string, property func(t *rapid.T, w *world, reached tally)) {
	t.Parallel()
	reached := tally{}
	rapid.Check(t, func(t *rapid.T) { property(t, drawWorld(t), reached) })
	reached.require(t, subjects...)
}

func parsePolicy(t rapid.TB, text string) *policy.Policy {
	t.Helper()
	p, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

var anyIndex = rapid.Uint32()

// pick draws each choice about equally often. Rapid's own generators favour the first few.
func pick[T any](t *rapid.T, label string, choices ...T) T {
	const scramble = 2654435761
	n := uint64(anyIndex.Draw(t, label)) * scramble
	return choices[(n>>16)%uint64(len(choices))]
}

func oneIn(t *rapid.T, n int, label string) bool {
	return pick(t, label, append(make([]bool, n-1), true)...)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
