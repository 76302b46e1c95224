package read

import (
	"context"
	"slices"
)

const (
	TailLength  = tailLength
	MostResults = mostResults
)

var ErrSearchCapped = errSearchCapped

// OptionalFields returns the field that each optional fact needs, and what a pull request or an issue is asked for it.
func OptionalFields() map[string]string {
	fields := map[string]string{}
	for _, optional := range slices.Backward(optionalFacts) {
		fields[optional.field] = optional.asks
	}
	fields["url"] = "minimizedReason url" // every item has one of its own
	return fields
}

// AskPage sends a query in text, and decodes its reply.
func (r *Reader) AskPage(ctx context.Context) error {
	_, err := ask[byIDs[repoPage]](ctx, r, textQuery("", "nodes", nil))
	return err
}
