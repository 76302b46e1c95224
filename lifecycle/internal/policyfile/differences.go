package policyfile

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"

// Differences says what a rule now does that it did not, apart from the words of its messages.
func Differences(was, is policy.Rule) (sentences []string) {
	for _, say := range topics {
		if text := say(is).text; text != "" && text != say(was).text {
			sentences = append(sentences, text)
		}
	}
	return sentences
}
