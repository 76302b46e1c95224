package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// parsed is a flag that is read by one of the project's own parsers.
type parsed[T any] struct {
	value T
	text  string // It is empty until the flag is set.
	kind  string
	parse func(string) (T, error)
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }
func (p *parsed[T]) given() bool    { return p.text != "" }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	p.value, err = p.parse(text)
	return err
}

func (p *parsed[T]) define(cmd *cobra.Command, name, kind, initial string, parse func(string) (T, error),
	usage string, choices ...string) {
	p.kind, p.parse = kind, parse
	if initial != "" {
		cobra.CheckErr(p.Set(initial))
	}
	cmd.Flags().Var(p, name, usage)
	complete(cmd, name, choices...)
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	offer := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, offer))
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("write a length of time with its unit, such as 500ms, 30s, 10m or 2h")
	}
	return d, nil
}

// parseSpan reads a length of time that may be in days or weeks.
func parseSpan(text string) (time.Duration, error) {
	span, _ := time.ParseDuration(text) // It is 0 if the text is not in Go's units.
	for suffix, unit := range map[string]time.Duration{"d": when.Day, "w": 7 * when.Day} {
		digits, hasUnit := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(digits, 10, 64); hasUnit && err == nil && n <= uint64(math.MaxInt64/unit) {
			span = time.Duration(n) * unit
		}
	}
	if span <= 0 {
		return 0, errors.New("write a length of time over 0 with its unit, such as 30m, 6h, 7d or 2w")
	}
	return span, nil
}

// A moment is a time that may depend on now, since GitHub's clock is known only after its first reply.
type moment = func(now time.Time) time.Time

// parseSince reads a moment: a length of time back from now, a date at midnight UTC, or an RFC 3339 time.
func parseSince(text string) (moment, error) {
	if span, err := parseSpan(text); err == nil {
		return func(now time.Time) time.Time { return now.Add(-span) }, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if exact, err := time.Parse(layout, text); err == nil {
			return func(time.Time) time.Time { return exact }, nil
		}
	}
	return nil, errors.New("write how long ago, such as 30m, 6h, 7d or 2w; a date, such as 2026-03-01; " +
		"or a time, such as 2026-03-01T14:30:00Z")
}

// parseDay reads --at. A date gets the time of day of now, so that it is a whole number of daily runs away.
func parseDay(text string) (moment, error) {
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return func(time.Time) time.Time { return exact }, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil, errors.New("write a date such as 2030-06-01")
	}
	return func(now time.Time) time.Time { return date.Add(now.Sub(now.Truncate(when.Day))) }, nil
}

const (
	defaultPolicyFile = "policy.yaml"
	builtinPolicyName = "builtin"
)

// A policyChoice is the flag that names the policy.
type policyChoice struct {
	builtin []byte
	file    string
	// takesLayers lets a policy take a repository's own file, even if it names none.
	takesLayers bool
}

func addPolicyFlag(cmd *cobra.Command, builtin []byte) *policyChoice {
	p := &policyChoice{builtin: builtin}
	cmd.Flags().StringVar(&p.file, "policy", "", "the policy `FILE`, or \"builtin\" (default policy.yaml)")
	cobra.CheckErr(cmd.MarkFlagFilename("policy", "yaml", "yml"))
	return p
}

// chosen returns the policy that the flags choose, and its name. A sweep that
// writes never falls back on the built-in one, since a missing file may mean a missing checkout.
func (p *policyChoice) chosen(writes bool) (*policy.Policy, string, error) {
	name := cmp.Or(p.file, defaultPolicyFile)
	policy, err := p.read(name)
	if !errors.Is(err, fs.ErrNotExist) || p.file != "" {
		return policy, name, err
	}
	const missing = "there is no policy.yaml here"
	if _, err := os.Stat("policy.yml"); err == nil {
		return nil, "", errors.New(missing + ", but a policy.yml; rename it, or say --policy policy.yml")
	} else if writes {
		return nil, "", errors.New(missing +
			`; write one with "reaper init", name one with --policy FILE, or say --policy builtin`)
	}
	say(missing + ", so the built-in policy is used")
	policy, err = p.read(builtinPolicyName)
	return policy, builtinPolicyName, err
}

func (p *policyChoice) read(name string) (*policy.Policy, error) {
	parse := policyfile.Parse
	if p.takesLayers {
		parse = policyfile.ParseForLayers
	}
	if name == builtinPolicyName {
		return parse(name, bytes.NewReader(nil), p.builtin)
	}
	return reading(name, func(r io.Reader) (*policy.Policy, error) {
		text := bufio.NewReader(r)
		if _, err := text.Peek(1); errors.Is(err, io.EOF) { // A failed `init > policy.yaml` leaves it so.
			say(name + " is empty, so every key has its built-in value")
		}
		return parse(name, text, p.builtin)
	})
}

// open takes "-" for standard input.
func open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(name)
}

func reading[T any](name string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := open(name)
	if err != nil {
		return value, err
	}
	value, err = read(file)
	return value, errors.Join(err, file.Close())
}

// isStream reports whether a file can be read only once, as standard input and a pipe can.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
