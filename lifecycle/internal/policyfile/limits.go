package policyfile

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// readLimit takes one number, or one for all steps and one for each kind.
func (f *file) readLimit(v value) error {
	p := f.policy
	all := scalar(&p.Limit, ParseLimit)
	if v.Kind != yaml.MappingNode {
		return all(v)
	}
	known := keys{"all": all}
	p.StepLimits = map[item.Action]int{}
	for _, action := range policy.LimitedSteps {
		known[string(action)] = func(v value) error {
			limit := policy.Unlimited
			err := scalar(&limit, ParseLimit)(v)
			if limit != policy.Unlimited {
				p.StepLimits[action] = limit
			}
			return err
		}
	}
	return known.read(v)
}

// ParseLimit reads a number of items, or "unlimited".
func ParseLimit(text string) (int, error) {
	if strings.EqualFold(text, "unlimited") {
		return policy.Unlimited, nil
	}
	return count(text, `, or "unlimited"`)
}

// ParseBrake reads a number of items. It returns nil for "off" and "none".
func ParseBrake(text string) (*int, error) {
	if strings.EqualFold(text, "off") || strings.EqualFold(text, "none") {
		return nil, nil
	}
	n, err := count(text, `, or "off"`)
	return &n, err
}

func (d *description) limits(p *policy.Policy) {
	switch {
	case p.Limit == 0:
		d.point("Changes nothing: the limit is 0.")
	case p.Limit != policy.Unlimited:
		d.point("Changes at most %d items, and leaves the rest to the next run.", p.Limit)
	case len(p.StepLimits) == 0:
		d.point("Changes every item that is due.")
	}
	for _, action := range policy.LimitedSteps {
		if limit, has := p.StepLimits[action]; has {
			d.point("Takes the step %q at most %d times, besides where a person asked for it.", action, limit)
		}
	}
	if p.Brake != nil {
		d.point("Only answers people, and fails, if more than %d items are due a step for idleness.", *p.Brake)
	}
}
